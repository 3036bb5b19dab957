// Turns of fetched descriptors, and pushes, which come out between turns and starve nothing.
module nic_push_join_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  logic rst_i, fetched_valid_i, fetched_ready_o, push_valid_i, push_ready_o, valid_o, ready_i;
  logic moves, in_turn_q = 1'b0;
  descriptor_t fetched_i, descriptor_o;
  push_t push_i;

  assign moves = valid_o && ready_i && !rst_i;

  nic_push_join u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, 1'b1, '0);
  tb_source #(descriptor_t) u_in (clk_i, fetched_valid_i, fetched_ready_o, fetched_i);
  tb_source #(push_t) u_pushes (clk_i, push_valid_i, push_ready_o, push_i);
  tb_stall #(.Holds(1'b0)) u_out (clk_i, valid_o, ready_i, 1'b0);
  tb_scoreboard #(descriptor_t) u_fetched (clk_i, moves && !descriptor_o.turn.pushed, descriptor_o);
  tb_scoreboard #(descriptor_t) u_pushed (clk_i, moves && descriptor_o.turn.pushed, descriptor_o);

  function automatic void add_turn();
    for (int left = pick(1, 5); left > 0; left--) begin
      descriptor_t descriptor = descriptor_t'(noise());
      {descriptor.turn.pushed, descriptor.ends_turn} = {1'b0, left == 1};
      u_in.put(descriptor);
      u_fetched.want(descriptor);
    end
  endfunction

  function automatic void add_push();
    push_t push = push_t'(noise());
    descriptor_t descriptor = '0;
    push.turn.pushed = 1'b1;
    push.line[15:8] = 8'(pick(1, InlineBytes));
    u_pushes.put(push);
    {descriptor.turn, descriptor.ends_turn, descriptor.words} = {push.turn, 1'b1, push.line};
    descriptor.granules = 3'(size_of(head_t'(push.line)));
    descriptor.start.position = push.tail - position_t'(descriptor.granules);
    u_pushed.want(descriptor);
  endfunction

  int pushes_ahead = 0;  // of a turn that could start

  always @(posedge clk_i) begin
    if (begins) begin
      repeat (60) add_turn();
      repeat (60) add_push();
    end
    if (fetched_valid_i && fetched_ready_o) pushes_ahead = 0;
    if (push_valid_i && push_ready_o && fetched_valid_i) pushes_ahead++;
    check(pushes_ahead <= 1, "pushes do not starve turns");
    if (moves) begin
      check(!(in_turn_q && descriptor_o.turn.pushed), "a push comes between turns");
      in_turn_q <= !descriptor_o.ends_turn;
    end
  end
endmodule
