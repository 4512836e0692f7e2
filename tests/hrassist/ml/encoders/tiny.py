"""A tiny random transformer on disk, and the same model in plain numpy."""

import json
import math
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer

WIDTH, WIDE, HEADS, LAYERS, POSITIONS = 32, 64, 4, 2, 66
MARKERS = ["[UNK]", "[PAD]", "[CLS]", "[SEP]"]
LETTERS = string.ascii_lowercase + string.digits
VOCABULARY = [*MARKERS, *LETTERS, *(f"##{letter}" for letter in LETTERS), *string.punctuation]
ADDED_TOKEN = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [{"id": number, "content": marker, **ADDED_TOKEN} for number, marker in enumerate(MARKERS)],
    "normalizer": {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": True,
        "lowercase": True,
        "strip_accents": None,
    },
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
    "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {token: number for number, token in enumerate(VOCABULARY)},
    },
}


class Tiny:
    def __init__(self, folder, family="bert", architecture="BertModel", seed=0):
        self.folder, self.name, self.family = folder, str(folder), family
        self.weights = random_weights(np.random.default_rng(seed), family)
        self.tokenizer = Tokenizer.from_str(json.dumps(TOKENIZER)).compile()
        self.write("tokenizer.json", TOKENIZER)
        shape = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
        self.write("config.json", {"model_type": family, "architectures": [architecture], **shape})
        save_file(self.weights, folder / "model.safetensors")

    def write(self, file, settings):
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / file).write_text(json.dumps(settings))

    def linear(self, name, x):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def norm(self, name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]

    def states(self, text):
        encoding = self.tokenizer.encode(text)
        count, is_bert = len(encoding), self.family == "bert"
        x = self.weights["embeddings.word_embeddings.weight"][encoding.ids]
        x = x + self.weights["embeddings.position_embeddings.weight"][np.arange(count) + (0 if is_bert else 2)]
        x = x + self.weights["embeddings.token_type_embeddings.weight"][encoding.type_ids if is_bert else 0]
        x = self.norm("embeddings", x)
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            q, k, v = (
                self.linear(f"{layer}.attention.self.{part}", x).reshape(count, HEADS, -1).swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            attention = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(WIDTH / HEADS))
            mixed = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(count, WIDTH)
            x = self.norm(f"{layer}.attention.output", x + self.linear(f"{layer}.attention.output.dense", mixed))
            wide = self.linear(f"{layer}.intermediate.dense", x)
            wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
            x = self.norm(f"{layer}.output", x + self.linear(f"{layer}.output.dense", wide))
        return x


def random_weights(random, family):
    weights = {}

    def linear(name, outputs=WIDTH, inputs=WIDTH):
        weights[f"{name}.weight"] = random.normal(0, inputs**-0.5, (outputs, inputs))
        weights[f"{name}.bias"] = random.normal(0, 0.2, outputs)

    def norm(name):
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.2, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.2, WIDTH)

    for table, rows in {"word": len(VOCABULARY), "position": POSITIONS, "token_type": 1 + (family == "bert")}.items():
        weights[f"embeddings.{table}_embeddings.weight"] = random.normal(0, 1, (rows, WIDTH))
    norm("embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            linear(f"{layer}.attention.{part}")
        linear(f"{layer}.intermediate.dense", outputs=WIDE)
        linear(f"{layer}.output.dense", inputs=WIDE)
        norm(f"{layer}.attention.output")
        norm(f"{layer}.output")
    linear("pooler.dense" if family == "bert" else "classifier.dense")
    linear("classifier" if family == "bert" else "classifier.out_proj", outputs=1)
    return {name: value.astype(np.float32) for name, value in weights.items()}
