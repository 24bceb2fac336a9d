context: [docs/decisions/*.md]
