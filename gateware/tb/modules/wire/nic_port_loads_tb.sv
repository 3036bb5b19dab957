// Packets are booked for either port or for neither, and built later, while the queues rise and
// fall.
module nic_port_loads_tb
  import nic_pkg::*;
  import nic_network_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  logic rst_i;
  logic [1:0] usable_i = '0, full_o, overfull_o;
  booking_t books_i = '0, builds_i = '0;
  lines_t queued_i[2];

  nic_port_loads u_dut (.*);
  tb_run #(.Rounds(4), .LeastSeen(1000)) u_run (clk_i, rst_i, 1'b1, '0);

  booking_t booked[$];
  int coming[4] = '{default: 0}, late_q[2], later_q[2];
  logic [1:0] full_q, overfull_q;

  always @(posedge clk_i) begin
    automatic booking_t booking = {via_e'(pick(0, 2)), 7'(pick(0, 64))};
    if (begins) unfinished = 2500;
    if (unfinished > 0) unfinished--;
    {books_i, builds_i} <= '0;
    if (booked.size() > pick(0, 20 * round)) begin
      builds_i <= booked[0];
      void'(booked.pop_front());
    end
    if (unfinished > 0 && one_in(2)) begin
      books_i <= booking;
      booked.push_back(booking);
    end
    if (one_in(30)) usable_i <= 2'($urandom | $urandom);

    coming[books_i.via] += int'(books_i.lines);
    coming[builds_i.via] -= int'(builds_i.lines);
    for (int i = 0; i < 2; i++) begin
      queued_i[i] <= lines_t'(pick(0, 500));
      {later_q[i], late_q[i]} <= {late_q[i], coming[i]};
      full_q[i] <= usable_i[i] && later_q[i] + int'(queued_i[i]) >= 384;
      overfull_q[i] <= usable_i[i] && later_q[i] + int'(queued_i[i]) >= 448;
    end
    if (round > 0) begin
      check({full_o, overfull_o} == {full_q, overfull_q}, "a port is full by its own load");
      seen += int'(full_o != overfull_o);
    end
  end
endmodule
