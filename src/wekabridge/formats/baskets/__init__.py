"""The layouts that baskets are kept in."""
