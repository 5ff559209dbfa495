"""Runs a model's commands in a bubblewrap sandbox, which sees only system folders and the owner's workspace."""

import asyncio
import contextlib
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from kernova_client.errors import ConfigError, TimedOut, ToolDenied
from kernova_client.protocol.tools import ToolFailed
from kernovad.config.tools import BuiltInToolSettings
from kernovad.tools.sandbox.capture import Captured, capture
from kernovad.tools.sandbox.folders import Folder, Workspace

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime"),
)
_FOR_NETWORK = (
    *("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"),
    *("/etc/ssl/certs", "/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/ca-certificates"),
)
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--hostname", "sandbox"),
)
_INSIDE = Path("/workspace")
_SKILLS = Path("/skills")
_GIT_CONFIG = Path(__file__).with_name("gitconfig")
_PATH = "/usr/local/bin:/usr/bin:/bin"
_SCRATCH_BYTES = 256 * 2**20
_MAX_PROCESSES = 256
_MAX_CONCURRENT = 16
_TAIL_CHARS = 2000


class Sandbox:
    def __init__(
        self,
        settings: BuiltInToolSettings,
        workspace: Workspace,
        data_dir: Path,
        environ: Mapping[str, str],
        skill_files: Callable[[], Iterable[Path]] = tuple,
    ) -> None:
        self._skill_files = skill_files
        self._settings = settings
        self._workspace = workspace
        self._data_dir = data_dir.resolve()
        self._daemon_path = environ.get("PATH", _PATH)
        self._mounts = [_checked_mount(Path(mount), self._data_dir) for mount in settings.sandbox_mounts]
        self._slots = asyncio.Semaphore(_MAX_CONCURRENT)
        self._env = {
            "PATH": self._daemon_path if settings.sandbox == "none" else _PATH,
            "LANG": "C.UTF-8",
            **({"GIT_CONFIG_SYSTEM": str(_GIT_CONFIG)} if settings.sandbox == "none" else {}),
            **{name: value.reveal() for name, value in settings.shell_env.items()},
        }

    def skill_folder(self, main: Path) -> Path | None:
        """Where commands see the folder of a SKILL.md. A link's target keeps its path, and is left out if private."""
        if self._settings.sandbox == "none":
            return main.parent
        real, skills = main.parent.resolve(), (self._data_dir / "skills").resolve()
        if real.is_relative_to(skills):
            return _SKILLS / real.relative_to(skills)
        private = (self._workspace.root, self._data_dir)
        if any(real.is_relative_to(path) or path.is_relative_to(real) for path in private):
            return None
        # A link that leads through a workspace may have been pointed elsewhere since the skill was found.
        return real if (real / main.name).is_file() and not _is_private(real, self._data_dir) else None

    def require(self, program: str) -> None:
        if shutil.which(program, path=self._env["PATH"]) is None:
            raise ToolFailed(f"`{program}` is not installed in any of {self._env['PATH']}.")

    async def run(
        self,
        owner: str,
        command: Sequence[str],
        stdin: str = "",
        *,
        timeout_ms: int = 0,
        background: bool = False,
    ) -> Captured:
        """Run a command in an owner's folder. `timeout_ms` can only shorten the time limit."""
        settings = self._settings
        limit_ms = settings.background_timeout_ms if background else settings.shell_timeout_ms
        timeout_ms = min(timeout_ms or limit_ms, limit_ms)
        folder = await asyncio.to_thread(self._workspace.of, owner)
        wrapper, home = await asyncio.to_thread(self._wrapper, folder, command[0])
        # Background commands have a lane of their own, and must not hold every slot for an hour.
        async with contextlib.nullcontext() if background else self._slots:
            ended = await capture(
                [*wrapper, *command],
                {"HOME": str(home), **self._env},
                stdin=stdin.encode(),
                timeout_ms=timeout_ms,
                max_bytes=settings.shell_output_bytes,
                cwd=folder.root,
            )
        if ended.exceeded:
            tails = "\n".join(stream[-_TAIL_CHARS:] for stream in (ended.stdout, ended.stderr) if stream)
            details = f"What it had done stays done. Its last output: {tails}"
            if ended.exceeded == "time":
                limit = ", which is the most that is allowed" * (timeout_ms == limit_ms)
                raise TimedOut(f"It was stopped after {timeout_ms} ms{limit}. {details}")
            raise ToolFailed(
                f"It was stopped for printing over {settings.shell_output_bytes} bytes. {details}"
            )
        if ended.exit_code and ended.stderr.startswith("bwrap: "):
            raise ToolFailed(
                f"The sandbox could not start ({ended.stderr.strip()}). "
                "It needs bubblewrap 0.8 or later, and the right to make user namespaces."
            )
        return ended

    def _wrapper(self, folder: Folder, program: str) -> tuple[list[str], Path]:
        """What goes before a command, and where the command sees its folder."""
        self.require(program)
        limits = ["prlimit", f"--data={self._settings.shell_memory_bytes}", "--core=0"]
        if self._settings.sandbox == "none":
            return [*limits, "--"], folder.root
        bwrap = shutil.which("bwrap", path=self._daemon_path)
        if bwrap is None:
            raise ToolDenied(
                "Shell and code run only in a sandbox, and bubblewrap is not installed. Install it, "
                'or accept the risk with built_in_tools.sandbox = "none".'
            )
        network = ["--share-net"] if self._settings.sandbox_network else []
        jail = [bwrap, *_ISOLATION, *network, *self._file_system(folder), "--"]
        return [*jail, *limits, f"--nproc={_MAX_PROCESSES}", "--"], _INSIDE

    def _file_system(self, folder: Folder) -> list[str]:
        options = ["--proc", "/proc", "--dev", "/dev"]
        for scratch in ("/tmp", "/dev/shm"):
            options += ["--size", str(_SCRATCH_BYTES), "--tmpfs", scratch]
        system = _SYSTEM + (_FOR_NETWORK if self._settings.sandbox_network else ())
        covered = []
        for mount in (*map(Path, system), *self._mounts):
            options += ["--ro-bind-try", str(mount), str(mount)]
            real = mount.resolve()
            private = (path for path in (self._workspace.root, self._data_dir) if path.is_relative_to(real))
            covered += [mount / path.relative_to(real) for path in private]
        options += ["--ro-bind-try", str(self._data_dir / "skills"), str(_SKILLS)]
        for seen in map(self.skill_folder, self._skill_files()):
            if seen and not seen.is_relative_to(_SKILLS):
                options += ["--ro-bind-try", str(seen), str(seen)]
        options += ["--ro-bind", str(_GIT_CONFIG), "/etc/gitconfig"]
        options += ["--bind", str(folder.root), str(_INSIDE), "--chdir", str(_INSIDE)]
        if folder.hidden:
            covered.append(_INSIDE / folder.hidden.relative_to(folder.root))
        for path in covered:
            options += ["--tmpfs", str(path), "--remount-ro", str(path)]
        # As root, a command could otherwise write to the kernel's settings, which check no capability.
        return [*options, "--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"]


def _is_private(real: Path, data_dir: Path) -> bool:
    holds_home = Path.home().resolve().is_relative_to(real) or Path("/home") in (real, real.parent)
    is_live = any(real.is_relative_to(path) for path in ("/run", "/proc", "/sys", "/dev", data_dir))
    return holds_home or is_live


def _checked_mount(mount: Path, data_dir: Path) -> Path:
    real = mount.resolve()
    if not mount.is_absolute() or not real.exists():
        problem = "is not an absolute path that exists"
    elif _is_private(real, data_dir):
        problem = "would show a home folder, the data folder or the system's sockets"
    else:
        return mount
    raise ConfigError(f"`{mount}` in built_in_tools.sandbox_mounts {problem}.")
