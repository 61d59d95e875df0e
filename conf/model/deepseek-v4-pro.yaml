model_type: deepseek_v4
published_parameters: 1.6e12
vocab_size: 129280
hidden_size: 7168
num_hidden_layers: 61
compress_ratios: [128, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4,
  128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128,
  4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4]
num_attention_heads: 128
head_dim: 512
q_lora_rank: 1536
o_groups: 16
o_lora_rank: 1024
sliding_window: 128
compress_rate_csa: 4
compress_rate_hca: 128
index_n_heads: 64
index_head_dim: 128
index_topk: 1024
hc_mult: 4
moe_intermediate_size: 3072
n_routed_experts: 384
num_experts_per_tok: 6
