FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package mirscope && strip target/release/mirscope

FROM debian:bookworm-slim
RUN install -d -o 10001 -g 10001 -m 700 /data
COPY --from=build /source/target/release/mirscope /usr/local/bin/mirscope
USER 10001:10001
ENV MIRSCOPE_LISTEN=0.0.0.0:8080 MIRSCOPE_DATA=/data MIRSCOPE_LOG_FORMAT=json
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s --start-period=10s CMD ["mirscope", "health"]
ENTRYPOINT ["mirscope"]
CMD ["serve"]
