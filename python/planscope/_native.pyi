from collections.abc import Mapping, Sequence
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict, final

from typing_extensions import Unpack, disjoint_base

__version__: str

_Path: TypeAlias = str | PathLike[str]
_Params: TypeAlias = Sequence[Any] | Mapping[str, Any] | None
_Verdict: TypeAlias = Literal["regressed", "improved", "changed", "unchanged", "added", "removed", "failed"]

class _ConnectionOptions(TypedDict, total=False):
    platform: str | None
    settings: dict[str, Any]
    timeout: float | None
    driver: _Path | None

class _GateOptions(_ConnectionOptions, total=False):
    config: _Path
    db: _Path
    setup: Sequence[_Path]
    workload: _Path
    baseline: _Path
    analyze: bool

class PlanscopeError(Exception): ...

class LogicalOperatorType(Enum):
    SCAN = "Scan"
    INDEX_PROBE = "IndexProbe"
    FILTER = "Filter"
    PROJECT = "Project"
    JOIN = "Join"
    AGGREGATE = "Aggregate"
    SORT = "Sort"
    LIMIT = "Limit"
    WINDOW = "Window"
    UNION = "Union"
    INTERSECT = "Intersect"
    EXCEPT = "Except"
    CTE = "Cte"
    CTE_SCAN = "CteScan"
    SUBQUERY = "Subquery"
    EXCHANGE = "Exchange"
    MATERIALIZE = "Materialize"
    HASH = "Hash"
    VALUES = "Values"
    FUNCTION = "Function"
    MODIFY = "Modify"
    LOCK = "Lock"
    OUTPUT = "Output"
    OTHER = "Other"

@disjoint_base
class Report:
    def render(
        self,
        format: str = "text",
        *,
        width: int = ...,
        compact: bool = False,
        properties: bool = True,
        max_depth: int | None = None,
    ) -> str: ...
    def to_dict(self) -> dict[str, Any]: ...
    def _repr_html_(self) -> str: ...

@final
class Work:
    pages: int | None
    rows: int
    cells: int | None
    normalized_pages: int | None
    total: int

@final
class PlanNode:
    operator_type: LogicalOperatorType
    name: str
    children: list[PlanNode]
    table: str | None
    schema: str | None
    alias: str | None
    access: Literal["scan", "search"] | None
    index: str | None
    covering: bool
    where_terms: list[str]
    filters: list[str]
    join_type: str | None
    join_method: str | None
    join_conditions: list[str]
    group_keys: list[str]
    sort_keys: list[str]
    aggregates: list[str]
    projections: list[str]
    estimated_rows: float | None
    actual_rows: float | None
    properties: dict[str, str]
    def get_structural_signature(self, normalize_literals: bool = False) -> str: ...

@final
class QueryPlan(Report):
    platform: str
    raw: str
    logical_root: PlanNode
    plan_fingerprint: str
    normalized_fingerprint: str
    physical_fingerprint: str
    work: Work | None
    estimated_cost: float | None
    findings: list[str]
    def compute_plan_fingerprint(self, normalize_literals: bool = False) -> str: ...

@final
class QueryResult:
    query_id: str
    phase: str
    stream: int
    sql: str
    times_ms: list[float]
    rows: int | None
    error: str | None
    not_executed: str | None
    query_plan: QueryPlan | None
    plan_fingerprint: str | None
    plan_capture_time_ms: float | None

@final
class Phase:
    name: str
    queries: list[QueryResult]

@final
class BenchmarkResults(Report):
    platform: str
    engine_version: str | None
    stopped: str | None
    queries: list[QueryResult]
    phases: dict[str, Phase]
    @staticmethod
    def load(path: _Path) -> BenchmarkResults: ...
    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> BenchmarkResults: ...
    def save(self, path: _Path) -> None: ...

@final
class PlanMetadata:
    plan_fingerprints: dict[str, str]
    platform: str
    platform_version: str | None
    normalization_scheme: Literal["literal", "normalized"]

@final
class Similarity:
    overall_similarity: float
    structural_similarity: float
    operator_similarity: float
    property_similarity: float
    type_mismatches: int
    property_mismatches: int
    structure_mismatches: int
    band: str

@final
class Change:
    kind: str
    message: str
    table: str | None

@final
class Cause:
    kind: str
    message: str

@final
class QueryComparison(Report):
    query_id: str
    verdict: _Verdict
    basis: Literal["measured", "estimated", "structure"] | None
    fails_gate: bool
    work_before: Work | None
    work_after: Work | None
    similarity: Similarity | None
    changes: list[Change]
    causes: list[Cause]
    warnings: list[str]
    violations: list[str]
    error: str | None

@final
class Comparison(Report):
    passed: bool
    warnings: list[str]
    queries: list[QueryComparison]
    def __bool__(self) -> bool: ...

@final
class Accepted:
    written: list[str]
    unchanged: list[str]
    removed: list[str]
    failed: list[tuple[str, str]]
    warnings: list[str]

@final
class Index:
    name: str
    table: str
    sql: str
    bytes: int | None
    used_by: list[str]

@final
class WhatIf(Report):
    indexes: list[Index]
    comparison: Comparison

@final
class Advice(Report):
    indexes: list[Index]
    total_before: float
    total_after: float
    redundant: list[str]
    unused: list[str]
    warnings: list[str]

@final
class Recording:
    def __new__(cls) -> Recording: ...
    def add(self, test: str, platform: str, sql: str, params: _Params, paramstyle: str) -> None: ...
    def save(self, folder: _Path) -> tuple[list[Path], list[Path]]: ...

def parse_plan(text: str, platform: str | None = None) -> QueryPlan: ...
def parse_plans(text: str, platform: str | None = None) -> list[QueryPlan]: ...
def render_plan(plan: QueryPlan) -> str: ...
def create_plan_metadata_from_results(
    results: BenchmarkResults, *, normalize_literals: bool = False
) -> PlanMetadata: ...
def compare_query_plans(before: QueryPlan, after: QueryPlan, *, max_work_increase: float = ...) -> QueryComparison: ...
def compare(
    before: BenchmarkResults | _Path,
    after: BenchmarkResults | _Path,
    *,
    max_work_increase: float = ...,
    max_time_increase: float | None = None,
    include_plans: bool = True,
) -> Comparison: ...
def run(
    db: _Path | None = None,
    workload: _Path | None = None,
    *,
    benchmark: Literal["tpch", "tpcds"] | None = None,
    scale: float = ...,
    seed: int | None = None,
    queries: Sequence[str] = ...,
    phases: Sequence[str] = ...,
    streams: int | None = None,
    warmup: int | None = None,
    iterations: int | None = None,
    capture_plans: bool = True,
    analyze_plans: bool | None = None,
    allow_writes: bool = False,
    **connection: Unpack[_ConnectionOptions],
) -> BenchmarkResults: ...
def check(*ids: str, **options: Unpack[_GateOptions]) -> Comparison: ...
def accept(*ids: str, **options: Unpack[_GateOptions]) -> Accepted: ...
def whatif(
    db: _Path,
    query: str | None = None,
    params: _Params = None,
    *,
    workload: _Path | None = None,
    index: str | Sequence[str] | None = None,
    drop_index: str | Sequence[str] | None = None,
    analyze: bool = False,
    build: bool = False,
    max_work_increase: float = ...,
    **connection: Unpack[_ConnectionOptions],
) -> WhatIf: ...
def advise(
    db: _Path,
    workload: _Path,
    *,
    max_indexes: int | None = None,
    analyze: bool = False,
    build: bool = False,
    **connection: Unpack[_ConnectionOptions],
) -> Advice: ...
def explain_at(
    db: _Path, sql: str, params: _Params, analyze: bool, **connection: Unpack[_ConnectionOptions]
) -> QueryPlan: ...
def explain_over(
    link: object, sql: str, params: _Params, analyze: bool, **connection: Unpack[_ConnectionOptions]
) -> QueryPlan: ...
def main(args: Sequence[str]) -> int: ...
def offer_driver(name: str, library: _Path) -> None: ...
def offer_connector(platform: str) -> None: ...
