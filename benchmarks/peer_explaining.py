"""What people would use instead of our jobs: a sentence cosine, a BERT word aligner, and the judge."""

from collections.abc import Callable
from typing import Any

import torch
from peer_torch import DEVICE, TorchJudge, batches_by_length
from work import both_ways, on_unseen, serve, summaries, unseen_pairs, verdict_pairs

from vrnn_jax.documents.opening import as_document
from vrnn_jax.documents.statements import statements
from vrnn_jax.text.pretrained import MINILM

_ALIGNER_LAYER = 8  # SimAlign reads the eighth layer; the rest are not run.
_WINDOW = 350

Pairs = list[tuple[str, str]]


def cosine() -> dict[str, Any]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM.repository, revision=MINILM.revision, device=DEVICE)

    def run(pairs: Pairs) -> list[float]:
        texts = {x: i for i, x in enumerate(dict.fromkeys(x for pair in pairs for x in pair))}
        vectors = model.encode(
            list(texts), batch_size=64, convert_to_tensor=True, normalize_embeddings=True
        )
        a, b = (vectors[[texts[x] for x in side]] for side in zip(*pairs, strict=True))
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
        encoded, states, owners = tokenizer(texts), {}, {}
        ids = encoded["input_ids"]
        for own in batches_by_length(list(map(len, ids))):
            batch = tokenizer.pad({"input_ids": [ids[i] for i in own]}, return_tensors="pt")
            hidden = model(**batch.to(DEVICE)).last_hidden_state.float()
            for i, row in zip(
                own, torch.nn.functional.normalize(hidden, dim=-1).cpu(), strict=True
            ):
                states[texts[i]], owners[texts[i]] = (
                    row[1 : len(ids[i]) - 1],
                    encoded.word_ids(i)[1:],
                )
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
    worst claim. It has our splitter, and like us passes over lead-ins and copied sentences."""
    judge = TorchJudge(precision)

    def sentences(text: str) -> list[str]:
        found = statements(as_document(text, "a"))
        return [found.words(i).strip() for i in range(len(found.spans))]

    def windows(own: list[str]) -> list[str]:
        found, room = [""], _WINDOW
        for sentence, ids in zip(
            own, judge.tokenizer(own, add_special_tokens=False)["input_ids"], strict=True
        ):
            if len(ids) > room and found[-1]:
                found, room = [*found, ""], _WINDOW
            found[-1], room = f"{found[-1]} {sentence}", room - len(ids)
        return found

    def run(rows: Pairs) -> list[float]:
        plans = []
        for source, text in rows:
            own = sentences(source)
            claims = [x for x in sentences(text) if x and x not in own and not x.endswith(":")]
            plans.append((windows(own), claims))
        chances = iter(
            judge.entailment([(x, claim) for own, claims in plans for claim in claims for x in own])
        )
        return [
            min((max([next(chances) for _ in own]) for _ in claims), default=1)
            for own, claims in plans
        ]

    return on_unseen(run, summaries())


if __name__ == "__main__":
    serve({task.__name__: task for task in (cosine, aligner_and_judge, judge, check)})
