"""What people would use instead of `explain`: a sentence cosine, and a BERT word aligner."""

from typing import Any

import torch
from work import seconds, serve, text_pairs

from vrnn_jax.text.pretrained import MINILM

_ALIGNER_LAYER, _ALIGNER_BATCH = 8, 32  # SimAlign reads the eighth layer; the rest are not run.


def cosine() -> dict[str, Any]:
    from sentence_transformers import SentenceTransformer

    model, pairs = SentenceTransformer(MINILM.repository, revision=MINILM.revision), text_pairs()
    texts = {
        text: i for i, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair))
    }

    def run() -> torch.Tensor:
        vectors = model.encode(
            list(texts), batch_size=64, convert_to_tensor=True, normalize_embeddings=True
        )
        return (vectors[[texts[a] for a, _ in pairs]] * vectors[[texts[b] for _, b in pairs]]).sum(
            1
        )

    model.encode(list(texts)[:128])
    return {"turn": lambda: seconds(run) / len(pairs)}


def word_aligner() -> dict[str, Any]:
    """Links the pieces that are each other's nearest (SimAlign's Argmax), in batches by length."""
    from transformers import AutoModel, AutoTokenizer

    name, device = "google-bert/bert-base-uncased", "cuda" if torch.cuda.is_available() else "cpu"
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = (
        AutoModel.from_pretrained(name, num_hidden_layers=_ALIGNER_LAYER, add_pooling_layer=False)
        .eval()
        .to(device)
    )

    @torch.inference_mode()
    def run(pairs: list[tuple[str, str]]) -> list[set[tuple[int, int]]]:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        lengths = dict(zip(texts, map(len, tokenizer(texts)["input_ids"]), strict=True))
        texts.sort(key=lengths.get)
        states, owners = {}, {}
        for start in range(0, len(texts), _ALIGNER_BATCH):
            own = texts[start : start + _ALIGNER_BATCH]
            encoded = tokenizer(own, padding=True, return_tensors="pt").to(device)
            hidden = torch.nn.functional.normalize(model(**encoded).last_hidden_state, dim=-1).cpu()
            for row, text in enumerate(own):
                states[text], owners[text] = (
                    hidden[row, 1 : lengths[text] - 1],
                    encoded.word_ids(row)[1:],
                )
        links = []
        for a, b in pairs:
            similar = states[a] @ states[b].T
            forward, backward = similar.argmax(1).tolist(), similar.argmax(0).tolist()
            links.append(
                {(owners[a][i], owners[b][j]) for i, j in enumerate(forward) if backward[j] == i}
            )
        return links

    pairs = text_pairs()
    run(pairs[:32])
    return {"turn": lambda: seconds(lambda: run(pairs)) / len(pairs)}


if __name__ == "__main__":
    serve({task.__name__: task for task in (cosine, word_aligner)})
