model_type: deepseek_v4
published_parameters: 284e9
vocab_size: 129280
hidden_size: 4096
num_hidden_layers: 43
compress_ratios: [0, 0, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128,
  4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4]
num_attention_heads: 64
head_dim: 512
q_lora_rank: 1024
o_groups: 8
o_lora_rank: 1024
sliding_window: 128
compress_rate_csa: 4
compress_rate_hca: 128
index_n_heads: 64
index_head_dim: 128
index_topk: 512
hc_mult: 4
moe_intermediate_size: 2048
n_routed_experts: 256
num_experts_per_tok: 6
