#!/usr/bin/env python3
"""Trims models.dev's catalog to the prices and limits that magpie-tui embeds.

    curl https://models.dev/api.json | scripts/trim-models.py > assets/models/catalog.tsv
"""

import json
import sys

# models.dev's name for each provider, and ours.
PROVIDERS = {"anthropic": "anthropic", "openai": "openai", "google": "gemini", "minimax": "minimax", "openrouter": "openrouter"}

catalog = json.load(sys.stdin)
print("provider", "model", "context", "output", "input_usd", "output_usd", "cached_usd", sep="\t")
for theirs, ours in PROVIDERS.items():
    for name, model in sorted(catalog[theirs]["models"].items()):
        limit, cost = model.get("limit", {}), model.get("cost", {})
        if model.get("tool_call") and limit.get("context"):
            facts = [limit.get("input") or limit["context"], limit.get("output"), *map(cost.get, ("input", "output", "cache_read"))]
            print(ours, name, *("-" if fact is None else fact for fact in facts), sep="\t")
