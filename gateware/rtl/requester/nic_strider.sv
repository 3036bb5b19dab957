// Gather and scatter: turns a strided descriptor into a plain put or get for each block, one in
// each cycle, and passes other descriptors on. After BlocksPerTurn it ends the turn and drops the
// rest. A later turn finds its block's addresses again by multiplying, a bit in each cycle.
module nic_strider
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
#(
    parameter int unsigned BlocksPerTurn = 256  // a power of two
) (
    input logic clk_i,
    input logic rst_i,

    input  logic        valid_i,
    output logic        ready_o,
    input  descriptor_t descriptor_i,

    output logic        valid_o,
    input  logic        ready_i,
    output descriptor_t descriptor_o,

    output logic idle_o
);
  typedef enum logic [1:0] {
    Passing,
    Seeking,
    Walking
  } state_e;

  state_e state_q;
  descriptor_t descriptor;
  strides_t strides;
  logic [63:0] local_offset_q, remote_offset_q;
  logic [23:0] block_q, last_block_q;
  logic [4:0] bit_q;
  logic [$clog2(BlocksPerTurn)-1:0] walked_q;
  logic dropping_q, is_first_q, is_sound_q, starts, is_last, yields, offers, out_ready, steps;

  // The descriptor stays at the input until its last block has left.
  assign strides = descriptor_i.words[511:256];
  assign starts = valid_i && state_q == Passing && !dropping_q &&
      is_strided(descriptor_i.words[7:0]);
  assign is_last = block_q >= last_block_q || !is_sound_q;
  assign yields = walked_q == '1;
  assign offers = valid_i && !dropping_q && (state_q == Passing ? !starts : state_q == Walking);
  assign steps = state_q == Walking && out_ready;
  assign ready_o = dropping_q ||
      (out_ready && (state_q == Passing ? !starts : state_q == Walking && (is_last || yields)));

  always_comb begin
    descriptor = descriptor_i;
    if (state_q == Walking) begin
      descriptor.words[4:0] = descriptor_i.words[0] == OpPutStrided[0] ? OpPut[4:0] : OpGet[4:0];
      descriptor.words[127:64] = descriptor_i.words[127:64] + remote_offset_q;
      descriptor.words[191:128] = descriptor_i.words[191:128] + local_offset_q;
      descriptor.start.block = block_q;
      if (!is_first_q) descriptor.start.progress = '0;
      if (!is_sound_q && descriptor_i.error == ErrorNone) descriptor.error = ErrorMalformed;
      descriptor.continues = !is_last;
      descriptor.ends_turn = yields || (is_last && descriptor_i.ends_turn);
    end
  end

  logic doubles, adds;
  assign doubles = state_q == Seeking;
  assign adds = !doubles || block_q[bit_q];

  always_ff @(posedge clk_i) begin
    if (doubles || steps) begin
      local_offset_q <= (local_offset_q << doubles) + (adds ? strides.local_stride : '0);
      remote_offset_q <= (remote_offset_q << doubles) + (adds ? strides.remote_stride : '0);
    end
    if (doubles) begin
      bit_q <= bit_q - 1'b1;
      if (bit_q == '0) state_q <= Walking;
    end
    if (steps) begin
      block_q <= block_q + 1'b1;
      walked_q <= walked_q + 1'b1;
      is_first_q <= 1'b0;
      if (is_last || yields) state_q <= Passing;
      dropping_q <= yields && !descriptor_i.ends_turn;
    end
    if (starts) begin
      state_q <= descriptor_i.start.block == '0 ? Walking : Seeking;
      {local_offset_q, remote_offset_q} <= '0;
      block_q <= descriptor_i.start.block;
      last_block_q <= 24'(strides.blocks - 1'b1);
      bit_q <= 5'($bits(block_q) - 1);
      is_first_q <= 1'b1;
      is_sound_q <= strides.blocks != '0 && strides.blocks <= StridedBlocks;
    end
    if (valid_i && ready_o && descriptor_i.ends_turn) {dropping_q, walked_q} <= '0;
    if (rst_i) begin
      state_q <= Passing;
      {dropping_q, walked_q} <= '0;
    end
  end

  nic_fifo #(
      .T(descriptor_t),
      .Depth(2)
  ) u_out (
      .clk_i,
      .rst_i,
      .valid_i(offers),
      .ready_o(out_ready),
      .item_i (descriptor),
      .valid_o,
      .ready_i,
      .item_o (descriptor_o)
  );

  assign idle_o = !valid_o;

  logic unused;
  assign unused = ^{strides.reserved0, strides.reserved1};
endmodule
