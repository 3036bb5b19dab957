// The groups' boxes, as the target of their regions. The core has checked the key and the domain,
// and passes each write on once. One that is not shaped like a message is ignored.
module nic_group_boxes
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_group_pkg::*;
(
    input logic   clk_i,
    input logic   rst_i,
    input sweep_t sweep_i,

    input  logic            target_valid_i,
    output logic            target_ready_o,
    input  dma_request_t    target_i,
    output logic            completion_valid_o,
    input  logic            completion_ready_i,
    output dma_completion_t completion_o,

    output logic   arrives_o,  // a read in the next cycle sees the message
    output group_t group_o,

    input  logic       read_i,
    input  group_t     group_i,
    input  box_place_t place_i,
    output message_t   message_o  // from the next cycle
);
  message_t messages[GroupCount*2*GroupBoxes];
  message_t message;
  logic [10:0] written;
  logic takes;

  assign target_ready_o = !sweep_i.valid && !completion_valid_o;
  assign takes = target_valid_i && target_ready_o;
  assign group_o = target_i.address[17:12];
  assign arrives_o = takes && target_i.write && target_i.address[5:0] == '0 &&
      target_i.length >= 10'd8 && 32'(target_i.length) <= LineBytes;
  assign written = sweep_i.valid ? {sweep_i.group, sweep_i.index} :
                                   {group_o, target_i.address[10:6]};

  // Lanes beyond the write's length may hold another job's data.
  always_comb begin
    message = '0;
    if (!sweep_i.valid) begin
      message.head = target_i.data[$bits(message_head_t)-1:0];
      for (int i = 0; i < GroupElements; i++) begin
        if (32'(target_i.length) >= 8 * (i + 2)) message.elements[i] = target_i.data[64*(i+1)+:64];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (sweep_i.valid || arrives_o) messages[written] <= message;
    if (read_i) message_o <= messages[{group_i, place_i}];
  end

  // A flush succeeds, and any other read fails.
  logic [7:0] tag_q;
  logic [2:0] line_q;
  logic fails_q;

  always_ff @(posedge clk_i) begin
    if (completion_ready_i) completion_valid_o <= 1'b0;
    if (takes && !target_i.write) begin
      completion_valid_o <= 1'b1;
      tag_q <= target_i.tag;
      line_q <= target_i.address[8:6];
      fails_q <= target_i.length != '0;
    end
    if (rst_i) completion_valid_o <= 1'b0;
  end

  assign completion_o = '{last: 1'b1, error: fails_q, tag: tag_q, line: line_q, data: '0};

  logic unused;
  assign unused = ^target_i;
endmodule
