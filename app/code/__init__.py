"""The files of a repository, in a checkout or fetched by commit, and a search engine over them."""
