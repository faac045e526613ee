"""Compares students' answers with a reference, and lists the weakest first."""

import vrnn_jax

REFERENCE = "The bulb is in a closed path with the battery."
ANSWERS = [
    {"id": "s1", "answer": "the bulb and the battery are in a closed path"},
    {"id": "s2", "answer": "The bulb is not in a closed path with the battery."},
    {"id": "s3", "answer": "The bulb is in a closed circuit."},
    {"id": "s4", "answer": ""},
]

results = vrnn_jax.load("best").explain_many(ANSWERS, reference=REFERENCE)
for result in sorted(results, key=lambda result: result.coverage.a):
    if result.error:
        print(f"{result.id}: {result.error.message}")
    else:
        print(f"{result.id}: covers {result.coverage.a:.0%} of the reference. {result.summary}")
