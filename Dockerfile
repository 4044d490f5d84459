# By itself, this compiles the binary. To take one that is built already, and pull nothing:
#   deploy/image-root.sh BINARY FOLDER
#   docker build --build-context root=FOLDER .
FROM rust:1.95-trixie AS build
COPY . /source
RUN cargo install --locked --profile dist --path /source --root /built
RUN /source/deploy/image-root.sh /built/bin/pyrite /image

FROM scratch AS root
COPY --from=build /image/ /

FROM scratch
COPY --from=root / /
ENV PATH=/usr/local/bin
USER 65532:65532
EXPOSE 6385
ENTRYPOINT ["/usr/local/bin/pyrite"]
