"""Runs in an environment with PyTorch: builds tiny random models, and compares a model with its grown copy."""

import json
import sys
import warnings
from pathlib import Path

import torch
import transformers

SMALL = {
    32: """hidden_size d_model n_embd dim emb_dim embedding_size word_embed_proj_dim attention_hidden_size embed_dim
        out_hidden_size projection_dim""",
    48: """intermediate_size d_ff ffn_dim encoder_ffn_dim decoder_ffn_dim dff d_inner hidden_dim n_inner
        moe_intermediate_size shared_expert_intermediate_size""",
    2: """num_hidden_layers n_layer n_layers num_layers encoder_layers decoder_layers num_decoder_layers depth
        num_attention_heads n_head n_heads num_heads encoder_attention_heads decoder_attention_heads
        num_key_value_heads num_experts_per_tok""",
    4: "num_experts num_local_experts n_routed_experts",
    16: "head_dim d_kv d_head",
    64: "max_position_embeddings n_positions",
}
SIZES = {key: size for size, keys in SMALL.items() for key in keys.split()}
SECTIONS = ("text_config", "vision_config", "encoder", "decoder")
IDS = torch.tensor([[5, 70, 101, 33, 200, 9]])


def shrunk(settings, vocab_size):
    small = {}
    for key, value in settings.items():
        if key in SIZES and type(value) is int:
            small[key] = SIZES[key]
        elif key in SECTIONS and isinstance(value, dict):
            small[key] = shrunk(value, vocab_size) | {"model_type": value.get("model_type")}
        elif key == "vocab_size":
            small[key] = vocab_size
        elif key.endswith(("_token_id", "_token_index")) and value is not None:
            small[key] = 258 if "image" in key or "video" in key else 1
    return small


def merged(settings, changes):
    nested = {key: merged(settings[key], changes[key]) for key in changes if key in SECTIONS and key in settings}
    return settings | changes | nested


def build(folder, model_type, task, changes, vocab_size, dtype="float32", shard=None):
    usual = {} if model_type.endswith("encoder-decoder") else transformers.AutoConfig.for_model(model_type).to_dict()
    config = transformers.AutoConfig.for_model(model_type, **merged(shrunk(usual, vocab_size), changes))
    torch.manual_seed(0)
    model = getattr(transformers, f"AutoModelFor{task}").from_config(config)
    with torch.no_grad():
        for name, tensor in model.state_dict().items():
            if name.endswith("bias") and tensor.is_floating_point() and tensor.dim() < 3:
                tensor.normal_(0, 0.1)  # so that a bias that moved would show
    model.to(getattr(torch, dtype)).save_pretrained(folder, **({"max_shard_size": shard} if shard else {}))


def loaded(folder):
    (name,) = json.loads(Path(folder, "config.json").read_text())["architectures"]
    model, report = getattr(transformers, name).from_pretrained(folder, output_loading_info=True, dtype=torch.float32)
    return model.eval(), {str(key) for kind in ("missing_keys", "mismatched_keys") for key in report[kind]}


def logits(model, ids):
    inputs = {"input_ids": ids}
    if model.main_input_name == "input_features":
        inputs = {"input_features": torch.ones(1, model.config.num_mel_bins, 2 * model.config.max_source_positions)}
    if model.config.is_encoder_decoder:
        inputs["decoder_input_ids"] = ids
    with torch.no_grad():
        return model(**inputs, **({"use_cache": False} if model.can_generate() else {})).logits


def compare(base, release, old_length, new_ids):
    (old_model, old_missing), (new_model, new_missing) = loaded(base), loaded(release)
    old, new = logits(old_model, IDS), logits(new_model, IDS)
    kept, fresh = old[..., :old_length], new[..., new_ids]
    spread = float(kept.std(-1).max())
    return {
        "missing": sorted(new_missing),
        "missing_from_base": sorted(old_missing),
        "width": new.shape[-1],
        "old_logits_moved": float((new[..., :old_length] - kept).abs().max()) / spread,
        # A head is linear, so the mean of its rows scores the mean of their scores.
        "new_logits_off_mean": float((fresh - kept.mean(-1, keepdim=True)).abs().max()) / spread,
        "reads_new_ids": bool(logits(new_model, torch.tensor([[5, *new_ids, 9]])).isfinite().all()),
    }


def answer(folder, question, is_chat):
    model, tokenizer = loaded(folder)[0], transformers.AutoTokenizer.from_pretrained(folder)
    if is_chat:
        messages = [{"role": "user", "content": question}]
        question = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    inputs = tokenizer(question, return_tensors="pt")
    ids = model.generate(**inputs, max_new_tokens=30, do_sample=False)[0]
    return tokenizer.decode(ids if model.config.is_encoder_decoder else ids[inputs["input_ids"].shape[1] :])


def main():
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity(50)
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    results = {}
    for label, (function, *arguments) in json.loads(Path(sys.argv[1]).read_text()).items():
        try:
            results[label] = globals()[function](*arguments)
        except Exception as error:
            results[label] = {"error": repr(error)[:300]}
    print(json.dumps(results))


if __name__ == "__main__":
    main()
