"""The client's part of embed.sh: finding the model's files, and turning text into token ids.

Tables come on standard input, as `gpucli eval --json` prints them.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer, Truncation

MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256  # the model was trained on no more


def read_columns() -> list[dict[str, Any]]:
    return list(json.load(sys.stdin)["results"][0]["columns"])


def read_texts() -> list[str]:
    (column,) = read_columns()
    if column["type"] != "str":
        sys.exit(f"embed: the column holds {column['type']}, not text")
    return [text or "" for text in column["data"]]


def print_longest_column() -> None:
    texts = [column for column in read_columns() if column["type"] == "str"]
    if not texts:
        sys.exit("embed: the file has no column of text")
    print(max(texts, key=lambda column: sum(len(text or "") for text in column["data"]))["name"])


def fetch() -> None:
    hf_hub_download(MODEL, "onnx/model.onnx")
    print(Path(hf_hub_download(MODEL, "tokenizer.json")).parent)


def find(folder: str, name: str) -> Path:
    found = min(Path(folder).rglob(name), default=None)
    return found or sys.exit(f"embed: there is no {name} in {folder}")


def save_tokens(texts: list[str], folder: str, path: str) -> None:
    tokenizer = Tokenizer.from_file(str(find(folder, "tokenizer.json"))).compile()
    rows = tokenizer.encode_batch(texts, padding=Padding(), truncation=Truncation(MOST_TOKENS))
    np.save(path, np.array([row.ids for row in rows], np.int64))


COMMANDS: dict[str, Any] = {
    "column": print_longest_column,
    "fetch": fetch,
    "model": lambda folder: print(find(folder, "model.onnx")),
    "tokens": lambda folder, path: save_tokens(read_texts(), folder, path),
    "question": lambda folder, path: save_tokens([sys.stdin.read().strip()], folder, path),
    "example": lambda: print(next(filter(None, read_texts()), "")),
}

if __name__ == "__main__":
    COMMANDS[sys.argv[1]](*sys.argv[2:])
