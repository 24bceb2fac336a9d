"""The command that installs Redis on this system."""

import platform
from collections.abc import Sequence

# By the ids in /etc/os-release. Where a system has replaced Redis with Valkey, that serves as well.
COMMANDS = {
    "darwin": "brew install redis",
    "debian": "sudo apt install redis-server",
    "ubuntu": "sudo apt install redis-server",
    "fedora": "sudo dnf install valkey",
    "amzn": "sudo dnf install valkey",
    "rhel": "sudo dnf install redis || sudo dnf install valkey",
    "arch": "sudo pacman -S valkey",
    "alpine": "apk add redis",
    "suse": "sudo zypper install redis",
}
ANYWHERE = "conda install --channel conda-forge redis-server"


def system_ids() -> list[str]:
    """This system's id, then those of the systems that it derives from."""
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return [platform.system().lower()]
    return [release["ID"], *release.get("ID_LIKE", "").split()]


def install_command(ids: Sequence[str]) -> str:
    return next((COMMANDS[each] for each in ids if each in COMMANDS), ANYWHERE)
