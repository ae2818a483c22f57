"""Writes three tiny random Hugging Face models, each with the ids and outputs that transformers gives.

Needs torch and transformers. The unit tests read the results, and need neither.
"""

import json
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

TRAINING = [
    "I'm so happy that we're going, and they'll be happy too!",
    "It's the unhappiest thing; I don't think that she'd like it...",
    "Café, naïve, 2024 and 1234 dollars ($5+) 😀",
    "我今天很开心，你今天开心吗？",
]
TEXTS = [
    *TRAINING,
    "HAPPY Résumé, cafe\u0301 and I'M İ ''s",
    "two  spaces,\ttab\n\nlines \u00a0 hard\u3000wide",
    "zero\u200bwidth con\x01trol soft\u00adhyphen",
    "ｈａｐｐｙ１２ “quoted” ™…",
    "happy开心happy 龘龘 thing🥲🥲ing",
    "sooooo happppppy!!!!!",
    "t" * 101,
]


def trained(tokenizer, trainer, start, end):
    tokenizer.train_from_iterator(TRAINING * 3, trainer)
    markers = [(token, tokenizer.token_to_id(token)) for token in (start, end)]
    tokenizer.post_processor = processors.TemplateProcessing(f"{start} $A {end}", special_tokens=markers)
    return tokenizer


def word_pieces():
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(vocab_size=110, special_tokens=["[PAD]", "[UNK]", "[CLS]", "[SEP]"])
    return trained(tokenizer, trainer, "[CLS]", "[SEP]")


def byte_pairs():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    trainer = trainers.BpeTrainer(
        vocab_size=340,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
    )
    trained(tokenizer, trainer, "<s>", "</s>")
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def unigram():
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.normalizer = normalizers.Sequence([normalizers.Nmt(), normalizers.NFKC()])
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    trainer = trainers.UnigramTrainer(special_tokens=["<s>", "<pad>", "</s>", "<unk>"], unk_token="<unk>")
    return trained(tokenizer, trainer, "<s>", "</s>")


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


def record(model_type, tokenizer, rename):
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=tokenizer.get_vocab_size() + 3,
        hidden_size=8,
        num_attention_heads=2,
        intermediate_size=12,
        num_hidden_layers=2,
        max_position_embeddings=130,
    )
    model = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    for parameter in model.parameters():
        parameter.normal_(std=0.6)
    cases = []
    for text in TEXTS:
        ids = tokenizer.encode(text).ids
        layers = model(torch.tensor([ids]), output_hidden_states=True).hidden_states[1:]
        means = [[round(value, 5) for value in layer[0].mean(0).tolist()] for layer in layers]
        cases.append({"text": text, "ids": ids[1:-1], "layer_means": means})

    described = json.loads(tokenizer.to_str())
    if model_type == "xlm-roberta":  # real ones hold the same rules as a table of 300 KB
        described["normalizer"] = {"type": "Precompiled", "precompiled_charsmap": ""}
    folder = Path(__file__).parent / model_type
    folder.mkdir(exist_ok=True)
    write_json(folder / "config.json", config.to_dict())
    write_json(folder / "tokenizer.json", described)
    write_json(folder / "expected.json", cases)
    save_file({rename(name): x for name, x in model.state_dict().items()}, folder / "model.safetensors")


def first_bert_name(name):
    return "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")


if __name__ == "__main__":
    torch.manual_seed(1)
    record("bert", word_pieces(), first_bert_name)
    record("roberta", byte_pairs(), lambda name: "roberta." + name)
    record("xlm-roberta", unigram(), lambda name: name)
