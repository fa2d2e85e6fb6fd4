"""The package's results in the forms that the references give."""


def counted(itemsets):
    found = {itemset.items: itemset.count for itemset in itemsets}
    assert len(found) == len(itemsets)
    return found


def tabled(rules):
    found = {
        (rule.antecedent, rule.consequent): (rule.antecedent_count, rule.consequent_count, rule.count) for rule in rules
    }
    assert len(found) == len(rules)
    return found


def arrows(rules):
    return {f"{''.join(sorted(rule.antecedent))}>{''.join(sorted(rule.consequent))}" for rule in rules}


def spelled(baskets):
    return "|".join("".join(sorted(map(str, basket))) for basket in baskets.to_lists())


def as_sets(baskets):
    return [set(basket) for basket in baskets]
