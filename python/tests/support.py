from planscope import LogicalOperatorType


def scans(plan):
    def below(node):
        if node.operator_type is LogicalOperatorType.SCAN:
            yield node
        for child in node.children:
            yield from below(child)

    return list(below(plan.logical_root))


def tables(plan):
    return sorted(scan.table for scan in scans(plan))
