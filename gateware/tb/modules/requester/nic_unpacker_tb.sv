// Blocks of descriptors of every size, some of which overrun their line or block.
module nic_unpacker_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  logic rst_i, block_valid_i, block_ready_o, line_valid_i, line_ready_o, valid_o, ready_i, idle_o;
  block_t block_i;
  read_line_t line_i;
  descriptor_t descriptor_o;

  nic_unpacker u_dut (.*);
  tb_run #(.LeastSeen(1500)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(block_t) u_blocks (clk_i, block_valid_i, block_ready_o, block_i);
  tb_source #(read_line_t) u_lines (clk_i, line_valid_i, line_ready_o, line_i);
  tb_sink #(descriptor_t) u_out (clk_i, valid_o, ready_i, descriptor_o);

  function automatic line_t pick_line();
    line_t line = line_t'(noise());
    for (int i = 0; i < 4; i++) begin
      line[128*i+:5] = 5'(one_in(6) ? pick(16, 30) : pick(0, 9));
      line[128*i+8+:8] = 8'(pick(1, InlineBytes));
    end
    return line;
  endfunction

  function automatic descriptor_t meaning_of(descriptor_t descriptor);
    descriptor_t care = '1;
    care.words = lanes_in(0, descriptor.error != ErrorNone ? 0 : 16 * int'(descriptor.granules), 0);
    return care;
  endfunction

  function automatic void add_block();
    block_t block = block_t'(noise());
    int at = int'(block.start.position), stop = at + pick(1, one_in(2) ? 4 : 20);
    descriptor_t descriptor = '0;
    block.stop = position_t'(stop);
    u_blocks.put(block);
    descriptor.turn  = block.turn;
    descriptor.start = block.start;
    while (at < stop) begin
      read_line_t line = {one_in(20), pick_line()};
      int line_end = at / 4 * 4 + 4 < stop ? at / 4 * 4 + 4 : stop;
      u_lines.put(line);
      while (at < line_end) begin
        descriptor.words = line.data >> 128 * (at % 4);
        descriptor.granules = 3'(size_of(head_t'(descriptor.words)));
        descriptor.start.position = position_t'(at);
        at += int'(descriptor.granules);
        descriptor.error = line.error ? ErrorLocalAccess : at > line_end ? ErrorMalformed :
            ErrorNone;
        if (at > line_end) at = line_end;
        descriptor.ends_turn = at == stop;
        u_out.want(descriptor, meaning_of(descriptor));
        {descriptor.start.block, descriptor.start.progress} = '0;
      end
    end
  endfunction

  always @(posedge clk_i) if (begins) repeat (60) add_block();
endmodule
