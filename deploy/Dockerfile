FROM python:3.11-slim
COPY requirements.txt /src/
# Named, as its marker would take an Alpine host's kernel to mean that this image is Alpine.
RUN pip install --no-cache-dir -r /src/requirements.txt onnxruntime
COPY . /src
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --create-home whyshelf \
    && install -d -o whyshelf -m 700 /data
USER whyshelf
RUN python -m reader.text.lemmas
WORKDIR /data
ENV WHYSHELF_DATA_DIR=/data HF_HOME=/data/models
CMD ["whyshelf", "serve", "--host", "0.0.0.0"]
