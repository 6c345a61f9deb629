"""The unified tokenizer_config.json; with a base, a whole release"""

from migrator.edits.declaring import with_list, with_roles
from migrator.edits.migrate.repairs import portable_class
from migrator.edits.release.build import build_release
from migrator.edits.release.refusals import refuse_broken_templates
from migrator.formats import jsontext, names, spelling
from migrator.preset.source import Source
from migrator.targets import Output, require_ids


def build(source: Source) -> Output:
    if source.base:
        release = build_release(source, source.base)
        files = {name: file.data for name, file in release.edit.folder.files.items()}
        return Output(files, release.notes, release.edit, verdict=release.verdict, model_notes=release.model_notes)
    require_ids(source, "unified")
    tokens = source.tokens
    refuse_broken_templates(tokens, source.name, {})
    config = with_list(with_roles(dict(tokens.settings), tokens.roles), tokens.listed)
    config[names.DECODER] = spelling.as_decoder(tokens.table)

    config = portable_class(config)
    notes = ["there is no base, so this config needs a vocabulary beside it to load"]
    if source.missing_download:
        notes = [f"only the config is written, since the base has no vocabulary. {source.missing_download}"]
    if tokens.stop:
        notes.append(f"without a base there is no {names.GENERATION_CONFIG} to hold `stop`")
    return Output({names.CONFIG: jsontext.dump(dict(sorted(config.items())))}, notes)
