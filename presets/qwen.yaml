description: The chat, vision, tool and reasoning tokens of Qwen3
wrap: "<|{}|>"
first_id: 151643
roles:
  eos: im_end
  pad: endoftext
tokens:
  - token: endoftext
    listed: false
  - token: [im_start, im_end, object_ref_start, object_ref_end, box_start, box_end, quad_start, quad_end,
      vision_start, vision_end, vision_pad, image_pad, video_pad]
  - token: ["<tool_call>", "</tool_call>", fim_prefix, fim_middle, fim_suffix, fim_pad, repo_name, file_sep,
      "<tool_response>", "</tool_response>", "<think>", "</think>"]
    special: false
stop: [endoftext]
chat_template: chatml
