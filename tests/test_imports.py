import graphlib

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """Imports for type checkers, and those inside functions, count too."""
    graph = grimp.build_graph("kernovad", "kernova_client", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 400
