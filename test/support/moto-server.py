"""moto's server, less two costs that grow with the table and would be most of the tests' time."""

from collections import defaultdict

from moto.dynamodb.models.table import Table
from moto.server import main

query_whole = Table.query


def with_rows(table, partitions):
    # Not `copy`: moto keeps every instance that it sees made.
    other = object.__new__(Table)
    other.__dict__.update(table.__dict__)
    other.items = defaultdict(dict, partitions)
    return other


def snapshot(table, _memo):
    """For a rollback. Downbeat puts and deletes whole items, so no item itself needs a copy."""
    return with_rows(table, {key: dict(rows) for key, rows in table.items.items()})


def query(table, hash_key, *args, **options):
    """moto sorts the whole table for each query. It is given only the partitions that can match."""
    index = args[6] if len(args) > 6 else options.get("index_name")
    name = index and table.get_index(index).schema[0]["AttributeName"]

    def may_match(key, rows):
        if not index:
            return key == hash_key
        return any(name in row.attrs and row.attrs[name] == hash_key for row in rows.values())

    wanted = {key: rows for key, rows in table.items.items() if may_match(key, rows)}
    return query_whole(with_rows(table, wanted), hash_key, *args, **options)


Table.__deepcopy__ = snapshot
Table.query = query
main()
