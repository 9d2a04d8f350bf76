# Build from the repository's root: docker build -f deploy/Dockerfile -t blogwire .
FROM python:3.11-slim AS build
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/blogwire && /opt/blogwire/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/blogwire/bin/pip install --no-cache-dir --constraint requirements.txt '.[s3]'

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home --home-dir /data blogwire && install -d -m 700 -o blogwire /data
COPY --from=build /opt/blogwire /opt/blogwire
ENV PATH=/opt/blogwire/bin:$PATH BLOGWIRE_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["blogwire"]
CMD ["up", "--host", "0.0.0.0"]
