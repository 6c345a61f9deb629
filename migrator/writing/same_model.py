"""Whether new weights take the place of the same model's, so that its configs still describe them."""

from migrator.compare.proof import Edit
from migrator.errors import TokmigError
from migrator.formats import model_configs
from migrator.formats.folder import Folder
from migrator.formats.safetensors_checkpoint import model_checkpoint


def is_for_same_tensors(directory: str, edit: Edit) -> bool:
    """Whether the weights in `directory` differ from those of the edit's base in the number of tokens at most."""
    try:
        theirs, base = model_checkpoint(Folder.at(directory)), model_checkpoint(edit.original)
        if theirs is None or base is None:
            return False
        shapes = {tensor.name: tensor.shape for tensor in theirs.tensors}
    except TokmigError:
        return False
    rows = model_configs.embedding_rows(edit.original) or 0
    return shapes.keys() == base.locations.keys() and all(
        _has_same_shape(tensor.shape, shapes[tensor.name], rows) for tensor in base.tensors
    )


def _has_same_shape(base: tuple[int, ...], other: tuple[int, ...], rows: int) -> bool:
    """One axis that is long enough to be the vocabulary's may differ."""
    unequal = [size for size, other_size in zip(base, other, strict=False) if size != other_size]
    return len(base) == len(other) and len(unequal) <= 1 and all(size >= rows for size in unequal)
