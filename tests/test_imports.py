"""No module imports itself by way of others, even inside a function or only for its types."""

from graphlib import CycleError, TopologicalSorter

import grimp


def find_circle(imports):
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return " imports ".join(reversed(error.args[1]))
    return None


def test_the_source_has_no_import_circle():
    graph = grimp.build_graph("app", "handlers", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert find_circle(imports) is None
