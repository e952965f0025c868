include(Contender)
target_link_libraries(memberbench_contenders
  PRIVATE absl::flat_hash_set absl::btree Boost::headers tsl::robin_map)

contender(bloom filter DEFAULT)
contender(blocked_bloom filter DEFAULT)
contender(binary_fuse filter DEFAULT)
contender(cuckoo_filter filter)
contender(counting_bloom filter)
contender(libbloom filter HEADER bloom.h LIBRARY bloom INSTALL libbloom-dev)
contender(leveldb_bloom filter HEADER leveldb/filter_policy.h LIBRARY leveldb INSTALL libleveldb-dev)
contender(boost_bloom filter HEADER boost/bloom/filter.hpp INSTALL "Boost 1.89 or later")

contender(packed_set hash DEFAULT)
contender(absl_flat_hash_set hash DEFAULT)
contender(absl_arena_set hash)
contender(boost_flat_set hash HEADER boost/unordered/unordered_flat_set.hpp INSTALL libboost1.81-dev)
contender(tsl_robin_set hash DEFAULT)
contender(std_unordered_set hash DEFAULT)

contender(static_tree ordered DEFAULT)
contender(sorted_vector ordered DEFAULT)
contender(sorted_offsets ordered)
contender(absl_btree_set ordered)
contender(red_black_tree ordered DEFAULT)
contender(avl_tree ordered)

contender(radix_trie trie DEFAULT)
contender(trie trie)
contender(judy trie HEADER Judy.h LIBRARY Judy INSTALL libjudy-dev)
contender(hat_trie trie HEADER hat-trie/hat-trie.h LIBRARY hat-trie INSTALL libhat-trie-dev)
contender(marisa_trie trie HEADER marisa.h LIBRARY marisa INSTALL libmarisa-dev)

contender(linear_scan baseline)

finish_contenders()
