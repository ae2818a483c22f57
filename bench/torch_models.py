"""DESG and DialogCIN's predictor as one would write them in PyTorch, at the sizes of a Mien model file."""

import json
import re
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

UNKNOWN, BOUNDARY = 0, 1
NEVER = -1e4
WINDOW = 48


def split(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*|\S", text.lower().replace("’", "'"))


class ModelFile:
    def __init__(self, path: Path) -> None:
        metadata = safe_open(path, "pt").metadata()
        self._tensors: dict[str, Tensor] = load_file(path)
        self.spec: dict[str, Any] = json.loads(metadata["mien.model"])
        words = self._tensors["vocabulary"].numpy().tobytes().decode().lower().splitlines()
        self.words = len(words) + 2
        self._ids = {word: number + 2 for number, word in enumerate(words)}

    def size(self, name: str) -> int:
        return int(self.spec["options"][name])

    def ids(self, text: str) -> Tensor:
        return torch.tensor([self._ids.get(word, UNKNOWN) for word in split(text)][-WINDOW:] or [UNKNOWN])

    def __getitem__(self, name: str) -> Tensor:
        values = self._tensors[name]
        return values * self._tensors[f"{name}.scale"][:, None] if values.dtype == torch.int8 else values


class Desg(nn.Module):
    def __init__(self, file: ModelFile) -> None:
        super().__init__()
        embedding, hidden, emotion, head = map(file.size, ("embedding", "hidden", "emotion", "head"))
        post, emotions = 2 * file.size("encoder"), len(file.spec["labels"])
        self.embedding = nn.Embedding(file.words, embedding)
        self.encoder = nn.LSTM(embedding, post // 2, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTMCell(2 * embedding + emotion, hidden)
        self.start, self.head_emotion = nn.Embedding(emotions, emotion), nn.Embedding(emotions, emotion)
        for table in (self.embedding, self.start, self.head_emotion):
            nn.init.normal_(table.weight, std=0.1)
        self.word_bias = nn.Parameter(torch.zeros(file.words))
        self.dropout = nn.Dropout(float(file.spec["options"]["dropout"]))
        shapes = {
            "bridge": (post, hidden),
            "dictionary_post": (post, embedding),
            "dictionary_state": (hidden, embedding),
            "regulator_read": (2 * embedding + hidden, emotion),
            "regulator_write": (hidden, emotion),
            "attention": (hidden, post),
            "head_layer": (hidden + post + emotion, head),
            "copy_key": (post + embedding, post // 2),
            "copy_query": (head, post // 2),
            "head_gate": (head, 1),
            "head_projection": (head, embedding),
        }
        self.layers = nn.ModuleDict({name: nn.Linear(*shape) for name, shape in shapes.items()})
        bounds, ids = torch.tensor(file.spec["lexicon_bounds"]), torch.arange(file.words)
        self.first_word = int(bounds[0])
        own = (ids >= bounds[:-1, None]) & (ids < bounds[1:, None])  # [emotions, words]
        self.register_buffer("own", own, persistent=False)

    def load(self, file: ModelFile) -> None:
        state = {"embedding.weight": file["embedding"], "word_bias": file["head.words.bias"][0]}
        state |= {"start.weight": file["regulator.start"], "head_emotion.weight": file["head.emotion"]}
        for name in self.layers:
            state[f"layers.{name}.weight"] = file[f"{name.replace('_', '.')}.weight"]
            state[f"layers.{name}.bias"] = file[f"{name.replace('_', '.')}.bias"][0]
        for suffix, name in (("l0", "encoder"), ("l0_reverse", "encoder.reverse")):
            bias = file[f"{name}.bias"][0]
            parts = {
                "weight_ih": file[f"{name}.input"],
                "weight_hh": file[f"{name}.hidden"],
                "bias_ih": bias,
                "bias_hh": 0 * bias,
            }
            state |= {f"encoder.{part}_{suffix}": values for part, values in parts.items()}
        words, hidden, read = file["decoder.weight"].split(
            [2 * file.size("embedding"), file.size("hidden"), file.size("emotion")], 1
        )
        bias = file["decoder.bias"][0]
        parts = {
            "weight_ih": torch.cat([words, read], 1),
            "weight_hh": hidden,
            "bias_ih": bias,
            "bias_hh": 0 * bias,
        }
        self.load_state_dict(state | {f"decoder.{part}": values for part, values in parts.items()})

    def encode(self, posts: list[Tensor], emotions: Tensor) -> tuple[dict[str, Tensor], list[Tensor]]:
        ids = pad_sequence(posts, batch_first=True).to(self.own.device)
        lengths = torch.tensor([len(post) for post in posts])  # packing wants them on the CPU
        emotions = emotions.to(ids.device)
        words = self.dropout(self.embedding(ids))
        packed, (last, _) = self.encoder(pack_padded_sequence(words, lengths, True, enforce_sorted=False))
        steps, last = pad_packed_sequence(packed, batch_first=True)[0], torch.cat([*last], 1)
        encoding = {
            "ids": ids,
            "steps": steps,
            "padding": (torch.arange(ids.size(1)) >= lengths[:, None])[:, None].to(ids.device),
            "summary": self.layers.dictionary_post(last),
            "copy_keys": self.layers.copy_key(torch.cat([steps, words], 2)).tanh(),
            "emotions": emotions,
            "lexicon": self.own[emotions, self.first_word :],
        }
        hidden = self.layers.bridge(last).tanh()
        return encoding, [hidden, torch.zeros_like(hidden), self.start(emotions)]

    def step(self, encoding: dict[str, Tensor], state: list[Tensor], previous: Tensor) -> list[Tensor]:
        hidden, cell, emotion = state
        lexicon, chosen = self.embedding.weight[self.first_word :], encoding["lexicon"]
        scores = (encoding["summary"] + self.layers.dictionary_state(hidden)) @ lexicon.T
        context = (scores.masked_fill(~chosen, NEVER).softmax(1) * chosen) @ lexicon
        inputs = torch.cat([self.dropout(self.embedding(previous)), context], 1)
        read = self.layers.regulator_read(torch.cat([inputs, hidden], 1)).sigmoid() * emotion
        hidden, cell = self.decoder(torch.cat([inputs, read], 1), (hidden, cell))
        return [hidden, cell, self.layers.regulator_write(hidden).sigmoid() * emotion]

    def head(self, encoding: dict[str, Tensor], states: Tensor, real: Tensor) -> Tensor:
        """Log-probabilities for those of `states`, [posts, steps, hidden], where `real` holds."""
        steps, padding = encoding["steps"], encoding["padding"]
        attended = (self.layers.attention(states) @ steps.mT).masked_fill(padding, NEVER).softmax(2) @ steps
        emotion = self.head_emotion(encoding["emotions"])[:, None].expand(-1, states.size(1), -1)
        features = self.layers.head_layer(self.dropout(torch.cat([states, attended, emotion], 2))).relu()
        copies = (self.layers.copy_query(features) @ encoding["copy_keys"].mT).masked_fill(padding, NEVER)[
            real
        ]
        features, posts = features[real], real.nonzero()[:, 0]
        logits = functional.linear(
            self.layers.head_projection(features), self.embedding.weight, self.word_bias
        )
        powers = logits.float().exp().scatter_add(1, encoding["ids"][posts], copies.float().exp())
        own = self.own[encoding["emotions"][posts]]
        own_total = (powers * own).sum(1, keepdim=True)
        gate = self.layers.head_gate(features).float().sigmoid() * (own_total > 0)
        shares = torch.where(
            own, gate / (own_total + (own_total == 0)), (1 - gate) / (powers * ~own).sum(1, keepdim=True)
        )
        return (powers * shares + 1e-30).log()

    def forward(self, posts: list[Tensor], emotions: Tensor, replies: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The log-probability of each word and end, and the norm of each reply's last emotion state."""
        encoding, state = self.encode(posts, emotions)
        targets = functional.pad(pad_sequence(replies, True, BOUNDARY), (0, 1), value=BOUNDARY).to(
            self.own.device
        )
        lengths = torch.tensor([len(reply) for reply in replies], device=targets.device)
        hidden, left = [], []
        for previous in targets.roll(1, 1).unbind(1):
            state = self.step(encoding, state, previous)
            hidden.append(state[0])
            left.append(state[2])
        real = torch.arange(targets.size(1), device=targets.device) <= lengths[:, None]
        words = self.head(encoding, torch.stack(hidden, 1), real).gather(1, targets[real][:, None])
        return words, torch.stack(left, 1)[torch.arange(len(replies)), lengths].float().norm(dim=1)

    def write(self, post: Tensor, emotion: Tensor, count: int) -> list[Tensor]:
        """Candidates that start differently, each finished greedily."""
        encoding, state = self.encode([post], emotion)
        live: list[list[int]] = [[]]
        done: list[list[int]] = []
        while live:
            state = self.step(
                encoding, state, torch.tensor([words[-1] if words else BOUNDARY for words in live])
            )
            scores = self.head(encoding, state[0][None], torch.ones(1, len(live), dtype=torch.bool))
            best = scores[:, 1:].topk(1 if live[0] else count).indices + 1
            moves = [(row, word) for row, words in enumerate(best.tolist()) for word in words]
            ends = [word == BOUNDARY or len(live[row]) == 32 for row, word in moves]
            done += [live[row] for (row, _), end in zip(moves, ends, strict=True) if end]
            moves = [move for move, end in zip(moves, ends, strict=True) if not end]
            live = [[*live[row], word] for row, word in moves]
            state = [part[[row for row, _ in moves]] for part in state]
        return [torch.tensor(words, dtype=torch.long) for words in done]


class Level(nn.Module):
    """DialogCIN's representation and understand units for one view of the dialogue."""

    def __init__(self, file: ModelFile) -> None:
        super().__init__()
        width, rounds = file.size("hidden"), range(file.size("rounds"))
        self.heads = file.size("heads")
        self.parts, self.mix, self.start = (
            nn.Linear(width * 3 // 2, 3 * width),
            nn.Linear(width, width),
            nn.Linear(width, width),
        )
        self.reasoning = nn.ModuleList(nn.LSTM(width, width // 2, bidirectional=True) for _ in rounds)
        self.norm = nn.LayerNorm(width)

    def forward(self, turns: Tensor, positions: Tensor) -> Tensor:
        parts = (
            self.parts(torch.cat([turns, positions], 1))
            .view(len(turns), 3, self.heads, -1)
            .permute(1, 2, 0, 3)
        )
        attended = functional.scaled_dot_product_attention(*parts).transpose(0, 1).flatten(1)
        q = self.start(self.norm(turns + self.mix(attended)))
        for lstm in self.reasoning:
            reasoned = lstm(q)[0]
            q = self.norm(torch.lerp(reasoned, (reasoned @ q.T).softmax(1) @ q, 0.5))
        return q


class Predictor(nn.Module):
    """Its time does not depend on its weights, so they stay random."""

    def __init__(self, file: ModelFile) -> None:
        super().__init__()
        width, self.emotions, self.window = file.size("hidden"), len(file.spec["labels"]), file.size("turns")
        self.embedding, self.positions = (
            nn.Embedding(file.words, width),
            nn.Embedding(self.window, width // 2),
        )
        self.encoder = nn.GRU(width + self.emotions, width // 2, bidirectional=True)
        self.levels = nn.ModuleList(Level(file) for _ in range(3))
        self.layer, self.output = nn.Linear(width, width), nn.Linear(width, self.emotions)

    def encode_turn(self, ids: Tensor) -> Tensor:
        return self.encoder(functional.pad(self.embedding(ids), (0, self.emotions)))[1].flatten()

    def forward(self, turns: list[Tensor]) -> Tensor:
        all_turns = torch.stack(turns[-self.window :])
        views = zip(self.levels, (all_turns, all_turns[0::2], all_turns[1::2]), strict=True)
        read = [level(view, self.positions.weight[: len(view)]) for level, view in views if len(view)]
        return self.output(self.layer(torch.cat(read)).relu().amax(0))
