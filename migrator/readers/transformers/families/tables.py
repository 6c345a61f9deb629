"""Classes that encode a table together with a question."""

from migrator.formats.jsontext import Json
from migrator.formats.names import LIST
from migrator.readers.transformers.backends import PythonTable
from migrator.readers.transformers.declared import Declared, texts
from migrator.readers.transformers.families.family import Call, Family, Table


class Tapex(Family):
    classes = "Tapex"
    own_behaviour = "tables"


class Tapas(Tapex):
    classes = "Tapas"

    def arguments(self, call: Call) -> Json:
        empty = call.get("empty_token")
        return call.values | {LIST: call.listed if empty in call.listed else [*call.listed, empty]}

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        if call.loader.generation == 5 and isinstance(table, PythonTable):
            table.remove([text for text in table.ids if table.vocabulary.id_of(text) is not None])

    def derived_settings(self, call: Call, declared: Declared) -> Json:
        return {"token for an empty cell": next(iter(texts(declared.listed)), None)}


FAMILIES = (Tapex(), Tapas())
