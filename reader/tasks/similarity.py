from reader.celery import app
from reader.similarity.pending import embed_some


@app.task
def embed_pending() -> None:
    embed_some()
