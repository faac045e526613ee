"""Marks a class's answers, and lists the weakest first."""

import vrnn_jax

QUESTION = "Why does the bulb light up?"
REFERENCE = "The bulb is in a closed path with the battery."
ANSWERS = [
    {"id": "s1", "answer": "the battery and the bulb make a complete circuit"},
    {"id": "s2", "answer": "The bulb is not in a closed path with the battery."},
    {"id": "s3", "answer": "because the bulb lights up"},
    {"id": "s4", "answer": ""},
]

results = vrnn_jax.load("best").mark_many(ANSWERS, reference=REFERENCE, question=QUESTION)
for result in sorted(results, key=lambda result: result.mark):
    review = " (read it yourself)" if result.needs_review else ""
    print(f"{result.id}: {result.verdict}, {result.mark:.2f}{review}. {result.feedback}")
