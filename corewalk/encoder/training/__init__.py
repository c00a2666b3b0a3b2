"""Training new heads and a new finder. This needs torch, which the extra `encoder` installs."""
