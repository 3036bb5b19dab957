// Turns of plain and strided descriptors, some resumed at any block and some with a wrong count.
// Each block's addresses are found by multiplying, and a turn ends after BlocksPerTurn.
module nic_strider_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int BlocksPerTurn = 16;

  typedef struct packed {
    strides_t  strides;
    transfer_t transfer;
    head_t     head;
  } words_t;

  logic rst_i, valid_i, ready_o, valid_o, ready_i, idle_o;
  descriptor_t descriptor_i, descriptor_o;

  nic_strider #(.BlocksPerTurn(BlocksPerTurn)) u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(descriptor_t) u_in (clk_i, valid_i, ready_o, descriptor_i);
  tb_sink #(descriptor_t) u_out (clk_i, valid_o, ready_i, descriptor_o);

  int walked;  // in this turn

  function automatic void want_blocks(descriptor_t whole);
    words_t words = whole.words;
    logic is_sound = words.strides.blocks inside {[1 : 1 << 24]};
    int last = is_sound ? words.strides.blocks - 1 : int'(whole.start.block);
    for (int i = int'(whole.start.block); i <= last && walked < BlocksPerTurn; i++) begin
      descriptor_t block = whole;
      words_t own = words;
      own.head.op[4:0] = 5'(words.head.op % 32 == OpPutStrided ? OpPut : OpGet);
      own.head.address += 64'(i) * words.strides.remote_stride;
      own.transfer.address += 64'(i) * words.strides.local_stride;
      walked++;
      {block.words, block.continues, block.start.block} = {own, i != last, 24'(i)};
      block.ends_turn = walked == BlocksPerTurn || (i == last && whole.ends_turn);
      if (i != int'(whole.start.block)) block.start.progress = '0;
      if (!is_sound && whole.error == ErrorNone) block.error = ErrorMalformed;
      u_out.want(block);
    end
  endfunction

  function automatic void add_descriptor(logic is_first, logic is_last);
    descriptor_t descriptor = descriptor_t'(noise());
    words_t words = descriptor.words;
    int start = is_first && one_in(2) ? pick(0, (1 << pick(1, 24)) - 2) : 0;
    logic strides = one_in(2);
    words.head.op[4:0] = 5'(strides ? pick(8, 9) : pick(0, 7));
    words.strides.blocks = one_in(20) ? (1 << 24) + pick(0, 1) : one_in(20) ? 0 :
        start + pick(1, 9);
    if (words.strides.blocks > 1 << 24 && one_in(2)) words.strides.blocks = $urandom | 32'd1 << 31;
    {descriptor.words, descriptor.ends_turn, descriptor.start.block} = {words, is_last, 24'(start)};
    descriptor.error = error_t'(one_in(20));
    u_in.put(descriptor);
    if (strides) want_blocks(descriptor);
    else if (walked < BlocksPerTurn) u_out.want(descriptor);
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      repeat (40) begin
        automatic int length = pick(1, 6);
        walked = 0;
        for (int i = 1; i <= length; i++) add_descriptor(i == 1, i == length);
      end
    end
  end
endmodule
