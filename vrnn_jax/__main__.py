from vrnn_jax.cli.main import run

run()
