"""The pages that the pull request links to: the check's report, the list of files, and one file."""

from functools import partial

from app.demo.links import local_address
from app.demo.markdown import as_html
from app.demo.scene import Scene
from app.demo.view import lines_of
from app.rendering.html import html_templates
from app.sandbox.github.git import DIRECTORY


def report(scene: Scene) -> str:
    check = scene.pull.check
    text = f"{check.summary}\n\n{check.text}".strip() if check else ""
    return _render("report.html", scene, report=as_html(text, partial(local_address, scene)))


def files(scene: Scene) -> str:
    return _render("files.html", scene, paths=_paths(scene, scene.pull.head_sha))


def code(scene: Scene, commit: str, path: str, cited: range) -> str:
    """One file of the stand-in's repository, with the `cited` lines marked. Raises FileNotFoundError."""
    objects = scene.pull.repo.objects
    if commit not in objects.commits or path not in _paths(scene, commit):
        raise FileNotFoundError(path)
    lines = lines_of(objects.read(commit, path))
    return _render("code.html", scene, path=path, commit=commit, lines=lines, cited=cited)


def _paths(scene: Scene, commit: str) -> list[str]:
    objects = scene.pull.repo.objects
    return sorted(path for path, entry in objects.walk(objects.commits[commit].tree) if entry.mode != DIRECTORY)


def _render(template: str, scene: Scene, **context: object) -> str:
    return html_templates("demo").get_template(template).render(context, scene=scene)
