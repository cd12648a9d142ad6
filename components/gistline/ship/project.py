"""Writes a spaCy project that needs no checkout: project.yml, its configs and a sample."""

from importlib.resources import files
from pathlib import Path

from gistline.data.atomic import atomic_file
from gistline.data.phrases import listed
from gistline.errors import GistlineError
from gistline.pipeline.configs import config_text, project_configs


def project_files() -> dict[str, str]:
    """Each file's path in the project, and its content."""
    configs, shipped = project_configs(), files("gistline.ship")
    return {
        "project.yml": (shipped / "project.yml").read_text("utf-8"),
        "assets/sample.csv": (shipped / "sample.csv").read_text("utf-8"),
        **{f"configs/{name}.cfg": config_text(config) for name, config in configs.items()},
    }


def write_project(folder: Path, force: bool = False) -> None:
    """Unless forced, refuse to write anything if that would replace a file that differs."""
    contents = {folder / name: content for name, content in project_files().items()}
    existing = filter(Path.is_file, contents)
    changed = [path for path in existing if path.read_text("utf-8", "replace") != contents[path]]
    if changed and not force:
        raise GistlineError(
            f"This would replace {listed(changed)}. Choose another folder, or give --force."
        )
    for path, content in contents.items():
        with atomic_file(path) as draft:
            draft.write_text(content, encoding="utf-8")
