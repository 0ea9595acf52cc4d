"""An SD file as a table: each record's structure as SMILES, its title and its data fields."""

import re
from collections.abc import Iterable, Iterator

import pyarrow as pa

from foldbook.core.errors import UserError, some

_FIELD = re.compile(r"^>[^<\n]*<(.+)>.*\n((?:(?!> +<).*\S.*\n)*)", re.MULTILINE)


def read_sdf(lines: Iterable[str]) -> tuple[pa.Table, list[str]]:
    """A record whose structure is bad keeps its row and its fields, and the notes name it."""
    from rdkit import Chem, rdBase

    rows, bad = [], []
    with rdBase.BlockLogs():
        for number, record in enumerate(_records(lines), 1):
            fields = {name.strip(): value.strip() for name, value in _FIELD.findall(record)}
            # Some catalogues draw nothing, and give the structure in a field.
            given = [fields.pop(name) for name in list(fields) if name.lower() == "smiles"]
            molecule = Chem.MolFromMolBlock(record)
            smiles = (Chem.MolToSmiles(molecule) if molecule else "") or next(iter(given), "")
            if not smiles:
                bad.append(number)
            title = "title" if "name" in map(str.lower, fields) else "name"
            rows.append({"smiles": smiles, title: record.partition("\n")[0].strip(), **fields})
    if len(bad) == len(rows):
        raise UserError("It holds no molecule that can be read.")
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row.get(name, "") for row in rows] for name in names}
    table = pa.table({name: cells for name, cells in columns.items() if name not in ("name", "title") or any(cells)})
    note = f"{len(bad):,} of {len(rows):,} records have no structure that can be read, and so no SMILES: {some(bad)}."
    return table, [note] if bad else []


def _records(lines: Iterable[str]) -> Iterator[str]:
    record: list[str] = []
    for line in lines:
        if line.rstrip() == "$$$$":
            yield "".join(record)
            record = []
        else:
            record.append(line)
    if (last := "".join(record)).strip():
        yield last + "\n"
