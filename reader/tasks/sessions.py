from django.contrib.sessions.backends.db import SessionStore

from reader.celery import app


@app.task
def clear_expired() -> None:
    SessionStore.clear_expired()
