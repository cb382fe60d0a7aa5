"""Ed25519 signatures for privileged approvals. Only signatures are sent, so no message or log holds a secret."""

from collections.abc import Mapping
from contextlib import suppress


def new_key() -> tuple[str, str]:
    """The secret and the public half, in hex."""
    from nacl.signing import SigningKey

    key = SigningKey.generate()
    return bytes(key).hex(), bytes(key.verify_key).hex()


def sign(secret: str, task_id: str, approval: str) -> str:
    """Raises ValueError if the secret is no key."""
    from nacl.signing import SigningKey

    return SigningKey(bytes.fromhex(secret)).sign(_message(task_id, approval)).signature.hex()


def signer(approvers: Mapping[str, str], task_id: str, approval: str, signature: str) -> str | None:
    """The name of the approver who made the signature."""
    from nacl.exceptions import CryptoError
    from nacl.signing import VerifyKey

    for name, public in approvers.items():
        with suppress(CryptoError, ValueError):
            VerifyKey(bytes.fromhex(public)).verify(_message(task_id, approval), bytes.fromhex(signature))
            return name
    return None


def _message(task_id: str, approval: str) -> bytes:
    return f"factswarm approve {task_id} {approval}".encode()
