vector_add = executable('vector-add', 'vector-add.c', dependencies: gpuc_dep)
search_client = executable('search-client', 'search-client.c', dependencies: gpuc_dep)
