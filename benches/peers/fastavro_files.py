"""`cat FILE` and `write SCHEMA OUT` do the jobs of avroctl's commands."""

import sys
from pathlib import Path

import fastavro

if sys.argv[1] == "cat":
    with Path(sys.argv[2]).open("rb") as file:
        records = fastavro.reader(file)
        fastavro.json_writer(sys.stdout, records.writer_schema, records)
else:
    schema = fastavro.schema.load_schema(sys.argv[2])
    with Path(sys.argv[3]).open("wb") as output:
        fastavro.writer(output, schema, fastavro.json_reader(sys.stdin, schema))
