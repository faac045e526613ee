"""What people would use instead of our jobs: a sentence cosine, a BERT word aligner, and the judge."""

from collections.abc import Callable
from itertools import product
from typing import Any

import torch
from peer_torch import DEVICE, TorchJudge, batches_by_length
from work import both_ways, on_unseen, serve, summaries, unseen_pairs, verdict_pairs

from vrnn_jax.documents.opening import as_document
from vrnn_jax.documents.statements import statements
from vrnn_jax.text.pretrained import MINILM

_ALIGNER_LAYER = 8  # SimAlign reads the eighth layer; the rest are not run.
_WINDOW = 350  # Word pieces of the source that the judge reads at once.

Pairs = list[tuple[str, str]]


def cosine() -> dict[str, Any]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM.repository, revision=MINILM.revision, device=DEVICE)

    def run(pairs: Pairs) -> list[float]:
        texts = {
            text: i for i, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair))
        }
        vectors = model.encode(
            list(texts), batch_size=64, convert_to_tensor=True, normalize_embeddings=True
        )
        a, b = (vectors[[texts[text] for text in side]] for side in zip(*pairs, strict=True))
        return (a * b).sum(1).tolist()

    return on_unseen(run, unseen_pairs())


def _word_aligner(precision: str) -> Callable[[Pairs], list[set[tuple[int, int]]]]:
    """Links the pieces that are each other's nearest (SimAlign's Argmax)."""
    from transformers import AutoModel, AutoTokenizer

    name = "google-bert/bert-base-uncased"
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(
        name,
        num_hidden_layers=_ALIGNER_LAYER,
        add_pooling_layer=False,
        dtype=getattr(torch, precision),
    )
    model.eval().to(DEVICE)

    @torch.inference_mode()
    def run(pairs: Pairs) -> list[set[tuple[int, int]]]:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        encoded = tokenizer(texts)
        states, owners = {}, {}
        ids = encoded["input_ids"]
        for numbers in batches_by_length(list(map(len, ids))):
            batch = tokenizer.pad({"input_ids": [ids[i] for i in numbers]}, return_tensors="pt")
            hidden = model(**batch.to(DEVICE)).last_hidden_state.float()
            units = torch.nn.functional.normalize(hidden, dim=-1).cpu()
            for i, row in zip(numbers, units, strict=True):
                states[texts[i]] = row[1 : len(ids[i]) - 1]
                owners[texts[i]] = encoded.word_ids(i)[1:]
        links = []
        for a, b in pairs:
            similar = states[a] @ states[b].T
            forward, backward = similar.argmax(1).tolist(), similar.argmax(0).tolist()
            links.append(
                {(owners[a][i], owners[b][j]) for i, j in enumerate(forward) if backward[j] == i}
            )
        return links

    return run


def aligner_and_judge(precision: str) -> dict[str, Any]:
    align, judge = _word_aligner(precision), TorchJudge(precision)
    return on_unseen(
        lambda pairs: (align(pairs), judge.entailment(both_ways(pairs))), verdict_pairs()
    )


def judge(precision: str) -> dict[str, Any]:
    return on_unseen(
        TorchJudge(precision).entailment, list(map(both_ways, verdict_pairs())), keep=True
    )


def check(precision: str) -> dict[str, Any]:
    """Each claim against each window of whole sentences. A claim's best window counts, and a text's
    worst claim. It has our splitter, and passes over lead-ins and copied sentences."""
    judge = TorchJudge(precision)

    def sentences(text: str) -> list[str]:
        split = statements(as_document(text, "a"))
        return [split.words(i).strip() for i in range(len(split.spans))]

    def windows(source: list[str]) -> list[str]:
        filled = [""]
        room = _WINDOW
        pieces = judge.tokenizer(source, add_special_tokens=False)["input_ids"]
        for sentence, ids in zip(source, pieces, strict=True):
            if len(ids) > room and filled[-1]:
                filled.append("")
                room = _WINDOW
            filled[-1] += f" {sentence}"
            room -= len(ids)
        return filled

    def run(rows: Pairs) -> list[float]:
        plans = []
        for source, text in rows:
            given = sentences(source)
            claims = [
                claim
                for claim in sentences(text)
                if claim and claim not in given and not claim.endswith(":")
            ]
            plans.append((windows(given), claims))
        asked = [pair for premises, claims in plans for pair in product(premises, claims)]
        chances = dict(zip(asked, judge.entailment(asked), strict=True))
        return [
            min(
                (max(chances[premise, claim] for premise in premises) for claim in claims),
                default=1,
            )
            for premises, claims in plans
        ]

    return on_unseen(run, summaries())


if __name__ == "__main__":
    serve({task.__name__: task for task in (cosine, aligner_and_judge, judge, check)})
