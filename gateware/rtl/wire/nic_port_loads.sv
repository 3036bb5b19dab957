// Adds up, for each port, the lines of one kind of packet that are in its queue or certain to come
// there, so that whoever lets such packets in can stop before the queue fills. An unusable port is
// never full, since its frames are thrown away. A booking shows three cycles later.
module nic_port_loads
  import nic_pkg::*;
  import nic_network_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input booking_t       books_i,
    input booking_t       builds_i,    // a booked packet leaves for its queue
    input lines_t         queued_i[2],
    input logic     [1:0] usable_i,

    output logic [1:0] full_o,
    output logic [1:0] overfull_o  // by one more large packet
);
  // The responder books a foreign read of any length, as far as its pipeline holds it.
  typedef logic [13:0] load_t;

  booking_t books_q, builds_q;

  always_ff @(posedge clk_i) {books_q, builds_q} <= rst_i ? '0 : {books_i, builds_i};

  for (genvar i = 0; i < 2; i++) begin : gen_port
    load_t coming_q, load;

    assign load = coming_q + load_t'(queued_i[i]);

    always_ff @(posedge clk_i) begin
      coming_q <= coming_q + (books_q.via == via_e'(i) ? load_t'(books_q.lines) : '0) -
          (builds_q.via == via_e'(i) ? load_t'(builds_q.lines) : '0);
      full_o[i] <= usable_i[i] && load >= load_t'(ShareLines);
      overfull_o[i] <= usable_i[i] && load >= load_t'(ShareLines + 64);
      if (rst_i) coming_q <= '0;
    end
  end
endmodule
