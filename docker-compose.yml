services:
  mirscope:
    build: .
    image: mirscope
    restart: unless-stopped
    # For other machines, put a proxy with TLS in front, and set MIRSCOPE_PUBLIC_URL.
    ports:
      - "127.0.0.1:8080:8080"
    # These pass through from your shell or from .env, if they are set there.
    environment:
      - MIRSCOPE_PUBLIC_URL
      - MIRSCOPE_ANONYMOUS
      - MIRSCOPE_EXPIRE_AFTER
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
