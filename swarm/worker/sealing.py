"""Encrypts a task's secret so that only the holder of one key can read it, and only for that task."""

from nacl.encoding import Base64Encoder, HexEncoder
from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, PublicKey, SealedBox


def seal(public_key: str, task_id: str, secret: str) -> str:
    """Raises ValueError for what is no key."""
    box = SealedBox(PublicKey(public_key.encode(), HexEncoder))
    return box.encrypt(f"{task_id} {secret}".encode(), Base64Encoder).decode()


class KeyPair:
    def __init__(self, private: bytes | None = None) -> None:
        self._key = PrivateKey(private) if private else PrivateKey.generate()
        self.private, self.public = bytes(self._key), self._key.public_key.encode(HexEncoder).decode()

    def open(self, task_id: str, sealed: str) -> str | None:
        try:
            owner, _, secret = SealedBox(self._key).decrypt(sealed.encode(), Base64Encoder).decode().partition(" ")
        except (CryptoError, ValueError):
            return None
        return secret if owner == task_id else None
