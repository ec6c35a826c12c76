import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src/sortal"
# A module may import only from its own layer and those after it.
LAYERS = [
    {"cli"},
    {"server", "spark", "learners", "model"},
    {"jobs", "loading"},
    {"theses"},
    {"annotation"},
    {"reports"},
    {"evaluation"},
    {"discovery", "teaching"},
    {"estimator"},
    {"views"},
    {"inference"},
    {"codebook"},
    {"senses"},
    {"vectors"},
    {"thesaurus"},
    {"text"},
    {"tables"},
    {"errors", "files", "forks", "kernels", "limits", "simd", "matrices", "neighbours", "progress", "storage"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{prefix}{alias.name}".split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "sortal" and len(name) > 1 and name[1] in DEPTH)


def test_imports_point_down_the_layers():
    modules = [path for path in SOURCE.rglob("*.py") if path != SOURCE / "__init__.py"]
    upward = [
        (str(path.relative_to(SOURCE)), part)
        for path in modules
        for part in imported_parts(path)
        if DEPTH[part] < DEPTH[path.relative_to(SOURCE).parts[0].removesuffix(".py")]
    ]
    assert upward == []


def imported_modules(node):
    """Those that are imported when the code runs, inside functions too."""
    if isinstance(node, ast.ImportFrom):
        yield node.module
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_modules(child)


def test_no_modules_import_each_other_in_a_circle():
    names = {".".join(path.relative_to(SOURCE.parent).with_suffix("").parts): path for path in SOURCE.rglob("*.py")}
    imports = {name: set(imported_modules(ast.parse(path.read_text("utf-8")))) for name, path in names.items()}
    order = list(TopologicalSorter(imports).static_order())  # a circle is an error here, and is named
    assert order.index("sortal.estimator.prior") < order.index("sortal.estimator.learning")


def test_a_model_needs_neither_scikit_learn_nor_sparse_matrices():
    program = "import sys, sortal.inference.file; print({'sklearn', 'scipy.sparse'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.strip() == b"set()"
