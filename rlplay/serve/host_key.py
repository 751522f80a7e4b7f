"""The server's identity. It is stored, so that guests' ssh does not warn them next week."""

import asyncssh
import platformdirs

from rlplay.core.errors import InputError

PRIVATE = 0o600


def host_key() -> asyncssh.SSHKey:
    path = platformdirs.user_data_path("rlplay") / "ssh_host_ed25519_key"
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            key = asyncssh.generate_private_key("ssh-ed25519")
            path.touch(PRIVATE, exist_ok=False)  # so that others can never read the key
            key.write_private_key(path)
        if path.stat().st_mode & 0o077:
            path.chmod(PRIVATE)
        return asyncssh.read_private_key(path)
    except OSError as error:
        raise InputError(
            f"Cannot keep the host key in {path}: {error.strerror}. "
            "Set XDG_DATA_HOME to a folder that you can write to."
        ) from None
    except asyncssh.KeyImportError:
        raise InputError(f"The host key {path} is damaged. Delete it for a new one.") from None
