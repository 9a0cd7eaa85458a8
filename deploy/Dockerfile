# From the repository's root: docker build --file deploy/Dockerfile --tag citewell .
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv && uv venv /opt/citewell
WORKDIR /source
COPY . .
ARG EXTRAS=scale
# Building the wheel builds the web app, with a Node.js that it fetches for itself.
RUN uv pip install --python /opt/citewell --no-cache --compile-bytecode \
    --constraints constraints.txt ".[${EXTRAS}]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home citewell \
    && install --directory --owner citewell /data /models
COPY --from=build /opt/citewell /opt/citewell
ENV PATH=/opt/citewell/bin:$PATH CITEWELL_HOME=/data HF_HOME=/models
USER citewell
WORKDIR /home/citewell
VOLUME ["/data", "/models"]
EXPOSE 8000
ENTRYPOINT ["citewell"]
CMD ["serve", "--host", "0.0.0.0"]
