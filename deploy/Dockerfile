# From the repository's root: docker build -f deploy/Dockerfile -t factswarm:0.1.0 .
FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/swarm && /opt/swarm/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --create-home swarm
COPY --from=build /opt/swarm /opt/swarm
ENV PATH=/opt/swarm/bin:$PATH
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /home/swarm
EXPOSE 8750 9100
ENTRYPOINT ["swarm"]
CMD ["--help"]
