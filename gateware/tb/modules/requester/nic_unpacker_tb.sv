// Blocks of descriptors of every size, some of which overrun their line or block, and pushes, which
// must come out between turns.
module nic_unpacker_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  logic rst_i, block_valid_i, block_ready_o, line_valid_i, line_ready_o, push_valid_i, push_ready_o;
  logic valid_o, ready_i, idle_o, moves, in_turn_q = 1'b0;
  block_t block_i;
  read_line_t line_i;
  push_t push_i;
  descriptor_t descriptor_o;

  assign moves = valid_o && ready_i && !rst_i;

  nic_unpacker u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(block_t) u_blocks (clk_i, block_valid_i, block_ready_o, block_i);
  tb_source #(read_line_t) u_lines (clk_i, line_valid_i, line_ready_o, line_i);
  tb_source #(push_t) u_pushes (clk_i, push_valid_i, push_ready_o, push_i);
  tb_stall #(descriptor_t) u_out (clk_i, valid_o, ready_i, descriptor_o);
  tb_scoreboard #(descriptor_t) u_fetched (clk_i, moves && !descriptor_o.turn.pushed, descriptor_o);
  tb_scoreboard #(descriptor_t) u_pushed (clk_i, moves && descriptor_o.turn.pushed, descriptor_o);

  function automatic line_t pick_line();
    line_t line = line_t'(noise());
    for (int i = 0; i < 4; i++) begin
      line[128*i+:16] = {8'(pick(1, InlineBytes)), 8'(one_in(6) ? pick(16, 30) : pick(0, 6))};
    end
    return line;
  endfunction

  function automatic int size_of(head_t head);
    if (head.op == OpNop) return 1;
    if (head.op == OpPutInline) return 1 + (int'(head.detail) + 15) / 16;
    return head.op inside {OpPutSignal, OpPutInlineSignal} ? 4 : 2;
  endfunction

  function automatic descriptor_t meaning_of(descriptor_t descriptor);
    descriptor_t care = '1;
    care.words = lanes_in(0, descriptor.error != ErrorNone ? 0 : 16 * int'(descriptor.granules), 0);
    return care;
  endfunction

  function automatic void add_block();
    block_t block = block_t'(noise());
    int at = int'(block.start.position), stop = at + pick(1, one_in(2) ? 4 : 20);
    descriptor_t descriptor;
    block.turn.pushed = 1'b0;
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
        u_fetched.want(descriptor, meaning_of(descriptor));
        descriptor.start.progress = '0;
      end
    end
  endfunction

  function automatic void add_push();
    push_t push = push_t'(noise());
    descriptor_t descriptor = '0;
    push.turn.pushed = 1'b1;
    push.line = pick_line();
    u_pushes.put(push);
    {descriptor.turn, descriptor.ends_turn, descriptor.words} = {push.turn, 1'b1, push.line};
    descriptor.granules = 3'(size_of(head_t'(push.line)));
    descriptor.start.position = push.tail - position_t'(descriptor.granules);
    u_pushed.want(descriptor, meaning_of(descriptor));
  endfunction

  int pushes_ahead = 0;  // of a block that could start

  always @(posedge clk_i) begin
    if (begins) begin
      repeat (60) add_block();
      repeat (60) add_push();
    end
    if (line_valid_i && line_ready_o) pushes_ahead = 0;
    if (push_valid_i && push_ready_o && block_valid_i && line_valid_i) pushes_ahead++;
    check(pushes_ahead <= 2, "pushes do not starve blocks");
    if (moves) begin
      check(!(in_turn_q && descriptor_o.turn.pushed), "a push comes between turns");
      in_turn_q <= !descriptor_o.ends_turn;
    end
  end
endmodule
