FROM rust:1.95-trixie AS build
COPY . /source
RUN cargo install --locked --path /source --root /built

FROM debian:trixie-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /built/bin/pyrite /usr/local/bin/
COPY LICENSE /usr/share/doc/pyrite/
# Metal3's manifests give this as the command, and under this name the binary is the operator.
RUN ln -s /usr/local/bin/pyrite /baremetal-operator
USER 65532:65532
EXPOSE 6385
ENTRYPOINT ["/usr/local/bin/pyrite"]
